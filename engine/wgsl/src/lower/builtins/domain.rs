//! The arguments for which WGSL defines a built-in's result.

use warpscope_simt::code::function::Comparison::{EqualF, LessEqualF, LessF};
use warpscope_simt::code::function::Function;

use crate::lower::builder::Builder;
use crate::lower::value::Value;

pub struct Domain {
    /// What a finding says that the function needs.
    pub needs: &'static str,
    /// Of the arguments: `bool`s, true where that is lacking.
    pub is_outside: fn(&mut Builder, &[&Value]) -> Value,
}

pub const NOT_NEGATIVE: Domain = Domain {
    needs: "an argument of zero or more",
    is_outside: |code, arguments| code.compare_with_zero(LessF, arguments[0]),
};

pub const POSITIVE: Domain = Domain {
    needs: "an argument above zero",
    is_outside: |code, arguments| code.compare_with_zero(LessEqualF, arguments[0]),
};

pub const AT_LEAST_ONE: Domain = Domain {
    needs: "an argument of 1 or more",
    is_outside: |code, arguments| {
        let one = code.literal(arguments[0].scalar(), 1.0);
        code.compare_each(LessF, arguments[0], &one)
    },
};

pub const WITHIN_ONE: Domain = Domain {
    needs: "an argument from -1 to 1",
    is_outside: |code, arguments| {
        let one = code.literal(arguments[0].scalar(), 1.0);
        let magnitude = code.abs(arguments[0]);
        code.compare_each(LessF, &one, &magnitude)
    },
};

pub const STRICTLY_WITHIN_ONE: Domain = Domain {
    needs: "an argument between -1 and 1",
    is_outside: |code, arguments| {
        let one = code.literal(arguments[0].scalar(), 1.0);
        let magnitude = code.abs(arguments[0]);
        code.compare_each(LessEqualF, &one, &magnitude)
    },
};

pub const POWER: Domain = Domain {
    needs: "a base above zero, or a base of zero and an exponent above zero",
    is_outside: |code, arguments| {
        let base_is_negative = code.compare_with_zero(LessF, arguments[0]);
        let base_is_not_positive = code.compare_with_zero(LessEqualF, arguments[0]);
        let exponent_is_not_positive = code.compare_with_zero(LessEqualF, arguments[1]);
        code.each(Function::Select, &[&exponent_is_not_positive, &base_is_not_positive, &base_is_negative])
    },
};

pub const NONZERO_LENGTH: Domain = Domain {
    needs: "a vector whose length is not zero",
    is_outside: |code, arguments| {
        let squared = code.dot(arguments[0], arguments[0]);
        code.compare_with_zero(LessEqualF, &squared)
    },
};

pub const DISTINCT_EDGES: Domain = Domain {
    needs: "two edges that differ",
    is_outside: |code, arguments| code.compare_each(EqualF, arguments[0], arguments[1]),
};
