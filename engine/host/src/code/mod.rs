//! The host machine's bytecode, and the compiler from the typed tree to it.
//!
//! All of memory but arrays and strings is one row of words: the frame's inputs, the fields and the constants,
//! then the frames of the calls in progress. A frame holds its result, its parameters, its locals and its
//! temporaries, in that order. Operations are on scalars; the compiler unrolls vectors and matrices.

mod arithmetic;
mod expression;
mod intrinsic;
mod math;
mod place;
mod statement;

use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use warpscope_base::source::Span;
use warpscope_codegen::Kernels;
use warpscope_script::ir::{FunctionId, HostCall, LocalId, Passing, Program, StructId, Type};

use crate::heap;
use crate::input::INPUT_WORDS;
use crate::layout::Layouts;

/// A word of memory: counted from the frame's start if the top bit is set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Register(u32);

impl Register {
    const IN_FRAME: u32 = 1 << 31;
    /// Where a function leaves its result.
    const RESULT: Self = Self(Self::IN_FRAME);

    #[inline]
    pub fn address(self, frame: usize) -> usize {
        (self.0 & !Self::IN_FRAME) as usize + if self.0 & Self::IN_FRAME == 0 { 0 } else { frame }
    }

    pub fn plus(self, words: u32) -> Self {
        Self(self.0 + words)
    }
}

/// Where a value lies.
#[derive(Clone, Copy, Debug)]
pub enum Place {
    Direct(Register),
    /// `offset` holds a word of the array whose handle `array` holds, or of memory if that is null.
    Indirect {
        array: Register,
        offset: Register,
        plus: u32,
    },
}

/// A [`Place::Indirect`] as a value: the handle, then the word.
const REFERENCE_WORDS: u32 = 2;

/// From the bits of up to three operands to the bits of the result.
pub type ScalarFunction = fn([u64; 3]) -> u64;

/// What the machine does outside its loop. Each takes the arguments of the intrinsic of the same name.
#[derive(Clone, Copy, Debug)]
pub enum Builtin {
    Print,
    /// An `Assert` whose condition was false, with its message.
    Fail,
    Dispatch(FunctionId),
    Render(FunctionId),
    ArrayCopy,
    ArrayFill,
    ArraySort,
    StringUnits,
    StringFromUnits,
    Host(HostCall),
    /// An intrinsic that has no meaning on the CPU.
    KernelOnly,
}

/// Where they have them, the first register is the result and the rest are operands.
#[derive(Clone, Copy, Debug)]
pub enum Op {
    /// A statement starts.
    Step,
    /// A step that a debugger does not stop at, so that a limit ends even a loop which has no other.
    HiddenStep,

    Move(Register, Register),
    MoveWords(Register, Register, u32),
    Clear(Register, u32),
    // The operations of most inner loops have no call in them.
    AddInt(Register, Register, Register),
    SubtractInt(Register, Register, Register),
    MultiplyInt(Register, Register, Register),
    LessInt(Register, Register, Register),
    LessUint(Register, Register, Register),
    AddFloat(Register, Register, Register),
    SubtractFloat(Register, Register, Register),
    MultiplyFloat(Register, Register, Register),
    /// What is wide has 64 bits.
    Apply {
        to: Register,
        function: ScalarFunction,
        operands: [Register; 3],
        wide_operands: [bool; 3],
        wide_result: bool,
    },
    /// Warns of a zero.
    CheckDivisor {
        divisor: Register,
        wide: bool,
    },
    Jump(u32),
    JumpIf(Register, u32),
    JumpUnless(Register, u32),
    /// The callee's frame starts at the register.
    Call(FunctionId, Register),
    Return,
    /// The address of a register.
    Address(Register, Register),
    /// The word at which an element starts, from the array and as many indices as it has dimensions.
    Element {
        to: Register,
        array: Register,
        indices: Register,
        signed: bool,
    },
    /// The word at which a component or a row starts.
    Part {
        to: Register,
        index: Register,
        count: u32,
        stride: u32,
    },
    Length(Register, Register, Option<u8>),
    ClassOf(Register, Register),
    IsA(Register, Register, StructId),
    Throw(Register),
    Load {
        to: Register,
        array: Register,
        offset: Register,
        plus: u32,
        words: u32,
    },
    Store {
        from: Register,
        array: Register,
        offset: Register,
        plus: u32,
        words: u32,
    },
    /// From a length for each dimension, and the number of its type in [`Code::array_types`].
    NewArray(Register, Register, u32),
    /// By its number in [`Code::formats`].
    Format(Register, u32),
    SameText(Register, Register, Register),
    /// The arguments lie one after another, and a result takes their place.
    Builtin(Builtin, Register),
}

impl Op {
    /// The target of a forward jump, until [`Compiler::land`] gives it one.
    const UNRESOLVED: u32 = 0;
}

pub enum Piece {
    Text(String),
    Value { at: Register, ty: Type, format: String, width: i32 },
}

#[derive(Default)]
pub struct Routine {
    pub code: Range<u32>,
    /// A `ref` parameter has [`REFERENCE_WORDS`].
    pub locals: Vec<Register>,
    pub frame_words: u32,
    /// Inner ones first.
    pub handlers: Vec<Handler>,
}

/// What a `try` does with an exception from these operations.
pub struct Handler {
    pub covers: Range<usize>,
    pub exception: Register,
    pub start: usize,
}

#[derive(Default)]
pub struct Code {
    pub ops: Vec<Op>,
    /// Of each operation.
    pub spans: Vec<Span>,
    pub routines: Vec<Routine>,
    pub globals: Vec<Place>,
    /// Memory as it starts.
    pub statics: Vec<u32>,
    /// The heap starts with the buffer of the fields that kernels write, and then these.
    pub texts: Vec<Rc<str>>,
    pub formats: Vec<Vec<Piece>>,
    pub array_types: Vec<Type>,
    /// The array that an [`Op::Element`] indexes, where it has a name.
    pub array_names: BTreeMap<u32, String>,
}

/// The jumps out of a loop or a switch, which wait for their targets.
#[derive(Default)]
struct Exits {
    is_loop: bool,
    breaks: Vec<usize>,
    continues: Vec<usize>,
}

struct Compiler<'a> {
    program: &'a Program,
    layouts: &'a Layouts,
    code: Code,
    constants: BTreeMap<u64, Register>,
    function: FunctionId,
    /// The frame's first word after its locals.
    temporaries: u32,
    /// Its first free word. Temporaries are a stack: setting this back frees them.
    top: u32,
    /// The most that `top` has been.
    frame_words: u32,
    exits: Vec<Exits>,
    /// Where a jump last landed.
    last_label: usize,
    /// The statements being compiled belong to an expression, so they are no steps.
    inside_expression: bool,
    /// What the next operation points at.
    span: Span,
}

pub fn compile(program: &Program, layouts: &Layouts, kernels: &Kernels) -> Code {
    let mut compiler = Compiler {
        program,
        layouts,
        code: Code { statics: vec![0; INPUT_WORDS], ..Code::default() },
        constants: BTreeMap::new(),
        function: FunctionId(0),
        temporaries: 0,
        top: 0,
        frame_words: 0,
        exits: Vec::new(),
        last_label: 0,
        inside_expression: false,
        span: Span::default(),
    };
    compiler.place_globals(kernels);
    compiler.code.routines = program.function_ids().map(|id| compiler.frame(id)).collect();
    for id in program.function_ids().filter(|id| program[*id].cpu || *id == program.initialise) {
        compiler.routine(id);
    }
    compiler.code
}

impl Compiler<'_> {
    fn place_globals(&mut self, kernels: &Kernels) {
        for global in &self.program.globals {
            let at = self.code.statics.len();
            self.code.globals.push(Place::Direct(Register(at as u32)));
            self.code.statics.resize(at + self.layouts.size(&global.ty) as usize, 0);
        }
        // Those that kernels write lie in an array, which knows which side has its fresh copy.
        let array = self.constant(heap::FIELDS.into());
        let offset = self.constant(0);
        for (id, (bytes, _)) in kernels.device_fields().iter().zip(kernels.fields_layout().parts()) {
            self.code.globals[id.0 as usize] = Place::Indirect { array, offset, plus: bytes / 4 };
        }
    }

    fn frame(&self, id: FunctionId) -> Routine {
        let function = &self.program[id];
        let mut routine = Routine { frame_words: self.layouts.size(&function.result), ..Routine::default() };
        for (index, local) in function.locals.iter().enumerate() {
            routine.locals.push(Register(Register::IN_FRAME | routine.frame_words));
            let is_reference = function.parameters.get(index) == Some(&Passing::Reference);
            routine.frame_words += if is_reference { REFERENCE_WORDS } else { self.layouts.size(&local.ty) };
        }
        routine
    }

    fn routine(&mut self, id: FunctionId) {
        let start = self.code.ops.len() as u32;
        self.function = id;
        self.temporaries = self.code.routines[id.0 as usize].frame_words;
        self.top = self.temporaries;
        self.frame_words = self.temporaries;

        self.block(&self.program[id].body);
        self.span = self.program[id].span;
        self.push(Op::Return);

        let routine = &mut self.code.routines[id.0 as usize];
        routine.code = start..self.code.ops.len() as u32;
        routine.frame_words = self.frame_words;
    }

    fn local(&self, id: LocalId) -> Register {
        self.code.routines[self.function.0 as usize].locals[id.0 as usize]
    }

    fn push(&mut self, op: Op) -> usize {
        self.code.ops.push(op);
        self.code.spans.push(self.span);
        self.code.ops.len() - 1
    }

    fn temporary(&mut self, words: u32) -> Register {
        self.top += words;
        self.frame_words = self.frame_words.max(self.top);
        Register(Register::IN_FRAME | (self.top - words))
    }

    fn is_temporary(&self, register: Register) -> bool {
        register.0 >= Register::IN_FRAME | self.temporaries
    }

    /// Two words, so that it serves as a number of either width.
    fn constant(&mut self, bits: u64) -> Register {
        let statics = &mut self.code.statics;
        *self.constants.entry(bits).or_insert_with(|| {
            statics.extend([bits as u32, (bits >> 32) as u32]);
            Register(statics.len() as u32 - 2)
        })
    }

    fn copy(&mut self, to: Register, from: Register, words: u32) {
        if to != from && words > 0 {
            self.push(if words == 1 { Op::Move(to, from) } else { Op::MoveWords(to, from, words) });
        }
    }

    /// As [`Self::copy`], of a value that nothing else will read: its operation may then write in place.
    fn give(&mut self, to: Register, from: Register, words: u32) {
        use Op::*;
        // Where a jump lands here, the last operation is not the only one that can have made the value.
        let is_straight_line = self.last_label < self.code.ops.len();
        if words == 1
            && self.is_temporary(from)
            && is_straight_line
            && let Some(
                AddInt(result, ..)
                | SubtractInt(result, ..)
                | MultiplyInt(result, ..)
                | AddFloat(result, ..)
                | SubtractFloat(result, ..)
                | MultiplyFloat(result, ..)
                | Load { to: result, words: 1, .. }
                | Apply { to: result, wide_result: false, .. },
            ) = self.code.ops.last_mut()
            && *result == from
        {
            *result = to;
        } else {
            self.copy(to, from, words);
        }
    }

    /// The address of the next operation, as the target of a jump.
    fn label(&mut self) -> u32 {
        self.last_label = self.code.ops.len();
        self.last_label as u32
    }

    /// Points jumps at the next operation.
    fn land(&mut self, jumps: impl IntoIterator<Item = usize>) {
        let here = self.label();
        for jump in jumps {
            if let Op::Jump(target) | Op::JumpIf(_, target) | Op::JumpUnless(_, target) =
                &mut self.code.ops[jump]
            {
                *target = here;
            }
        }
    }
}
