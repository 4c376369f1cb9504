//! How the host machine lays values out in words: as WGSL does, so that an array moves with no conversion.
//! A 64-bit number is two words, low first. A string or an array is one word, a handle. WGSL has neither, which is why
//! these are not [`warpscope_base::layout`]'s types; the rules of placing are that module's.

use warpscope_base::finding::{Finding, Kind};
use warpscope_base::layout::{StructPlacer, vector_alignment};
use warpscope_script::ir::{Program, StructId, Type};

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
            if let Type::Struct(inner) = field.ty {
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
            Type::Vector(_, size) | Type::Matrix(_, size) => vector_alignment(size.into()),
            Type::Struct(id) => self.of(id).align,
            _ => 1,
        }
    }

    pub fn size(&self, ty: &Type) -> u32 {
        match *ty {
            Type::Void => 0,
            Type::Scalar(scalar) if scalar.is_wide() => 2,
            Type::Vector(_, size) => size.into(),
            Type::Matrix(rows, columns) => u32::from(rows) * row_stride(columns),
            Type::Struct(id) => self.of(id).size,
            Type::Scalar(_)
            | Type::Enum(_)
            | Type::Array(..)
            | Type::Image
            | Type::String
            | Type::Unknown => 1,
        }
    }

    pub fn stride(&self, ty: &Type) -> u32 {
        self.size(ty).next_multiple_of(self.align(ty))
    }

    pub fn offsets(&self, id: StructId) -> &[u32] {
        &self.of(id).offsets
    }

    pub fn holds_handles(&self, ty: &Type) -> bool {
        match *ty {
            Type::Struct(id) => self.of(id).holds_handles,
            _ => ty.is_array() || *ty == Type::String,
        }
    }
}
