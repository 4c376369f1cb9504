//! How the host machine lays values out in words: as WGSL does, so that an array moves with no conversion.
//! A 64-bit number is two words, low first. A string or a reference is one word, a handle. The rules of placing are
//! those of [`warpscope_base::layout`], whose types would be too slow to make for every use.

use warpscope_base::finding::{Finding, Kind};
use warpscope_base::layout::{StructPlacer, vector_alignment};
use warpscope_script::ir::{Program, Scalar, StructId, Type};

const LARGEST_STRUCT_WORDS: u32 = 16 << 10;

#[derive(Clone, Default)]
struct StructLayout {
    size: u32,
    /// Zero until the struct has been placed.
    align: u32,
    offsets: Vec<u32>,
    holds_handles: bool,
}

/// By [`StructId`].
pub struct Layouts(Vec<StructLayout>);

/// The 64-bit number at the start of these words.
pub fn read_wide(words: &[u32]) -> u64 {
    u64::from(words[0]) | u64::from(words[1]) << 32
}

pub fn scalar_words(scalar: Scalar) -> u32 {
    if scalar.is_wide() { 2 } else { 1 }
}

/// The words from one row of a matrix to the next.
pub fn row_stride(columns: u8) -> u32 {
    vector_alignment(columns.into())
}

impl Layouts {
    pub fn new(program: &Program) -> Result<Self, Finding> {
        let mut layouts = Self(vec![StructLayout::default(); program.structs.len()]);
        for id in (0..program.structs.len() as u32).map(StructId) {
            layouts.place(program, id);
            if layouts.of(id).size > LARGEST_STRUCT_WORDS {
                let message = format!("`{}` is larger than 64 KiB, the limit for a struct", program[id].name);
                return Err(Finding::new(Kind::Limit, program[id].span, message).with_help("use an array"));
            }
        }
        Ok(layouts)
    }

    fn of(&self, id: StructId) -> &StructLayout {
        &self.0[id.0 as usize]
    }

    fn place(&mut self, program: &Program, id: StructId) {
        if self.of(id).align != 0 {
            return;
        }
        let mut placer = StructPlacer::default();
        let mut offsets = Vec::new();
        let mut holds_handles = false;
        for field in &program[id].fields {
            let part = if let Type::Inline(element, _) = &field.ty { element } else { &field.ty };
            if let Type::Struct(inner) = *part {
                self.place(program, inner);
            }
            offsets.push(placer.place(self.size(&field.ty), self.align(&field.ty)));
            holds_handles |= self.holds_handles(&field.ty);
        }
        self.0[id.0 as usize] =
            StructLayout { size: placer.size(), align: placer.align(), offsets, holds_handles };
    }

    fn align(&self, ty: &Type) -> u32 {
        match *ty {
            Type::Scalar(scalar) => scalar_words(scalar),
            Type::Vector(scalar, size) => vector_alignment(size.into()) * scalar_words(scalar),
            Type::Matrix(_, columns) => row_stride(columns),
            Type::Inline(ref element, _) => self.align(element),
            Type::Struct(id) => self.of(id).align,
            _ => 1,
        }
    }

    pub fn size(&self, ty: &Type) -> u32 {
        match *ty {
            Type::Void => 0,
            Type::Scalar(scalar) => scalar_words(scalar),
            Type::Vector(scalar, size) => u32::from(size) * scalar_words(scalar),
            Type::Inline(ref element, length) => {
                self.stride(element).saturating_mul(length).min(LARGEST_STRUCT_WORDS + 1)
            }
            Type::Matrix(rows, columns) => u32::from(rows) * row_stride(columns),
            Type::Struct(id) => self.of(id).size,
            Type::Small(_) | Type::Enum(_) | Type::Array(..) | Type::Image | Type::String | Type::Unknown => {
                1
            }
        }
    }

    pub fn stride(&self, ty: &Type) -> u32 {
        self.size(ty).next_multiple_of(self.align(ty))
    }

    pub fn offsets(&self, id: StructId) -> &[u32] {
        &self.of(id).offsets
    }

    /// The word at which a part starts, by the positions of the fields that lead to it.
    pub fn offset_within<'p>(&self, program: &'p Program, mut ty: &'p Type, path: &[u32]) -> usize {
        let mut word = 0;
        for &index in path {
            if let Type::Struct(id) = *ty {
                word += self.offsets(id)[index as usize] as usize;
                ty = &program[id].fields[index as usize].ty;
            }
        }
        word
    }

    pub fn holds_handles(&self, ty: &Type) -> bool {
        match *ty {
            Type::Struct(id) => self.of(id).holds_handles,
            Type::Inline(ref element, _) => self.holds_handles(element),
            _ => ty.is_array() || *ty == Type::String,
        }
    }
}
