//! Built-ins of whole vectors and matrices, by the formulas of WGSL's specification.

use warpscope_base::invariant;
use warpscope_base::layout::Type;
use warpscope_simt::code::function::{Comparison, Function as F};
use warpscope_simt::code::op::Reg;

use crate::lower::builder::Builder;
use crate::lower::value::Value;

impl Builder {
    pub(super) fn dot(&mut self, a: &Value, b: &Value) -> Value {
        let pairs = a.regs.iter().copied().zip(b.regs.iter().copied());
        Value::single(a.scalar(), self.sum_of_products(a.scalar(), pairs))
    }

    pub(super) fn cross(&mut self, a: &Value, b: &Value) -> Value {
        let minor =
            |(i, j): (usize, usize)| self.expand_minors(&[a.regs[i], a.regs[j], b.regs[i], b.regs[j]], 2);
        Value::vector(a.scalar(), [(1, 2), (2, 0), (0, 1)].map(minor).into())
    }

    pub(super) fn length(&mut self, x: &Value) -> Value {
        if x.regs.len() == 1 {
            return self.abs(x);
        }
        let squared = self.dot(x, x);
        self.each(F::Sqrt, &[&squared])
    }

    pub(super) fn distance(&mut self, a: &Value, b: &Value) -> Value {
        let difference = self.each(F::SubtractF, &[a, b]);
        self.length(&difference)
    }

    pub(super) fn normalize(&mut self, x: &Value) -> Value {
        let length = self.length(x);
        self.each(F::DivideF, &[x, &length])
    }

    pub(super) fn face_forward(&mut self, normal: &Value, incident: &Value, reference: &Value) -> Value {
        let along = self.dot(incident, reference);
        let faces = self.compare_with_zero(Comparison::LessF, &along);
        let flipped = self.negate(normal);
        Value::vector(normal.scalar(), self.each(F::Select, &[&faces, normal, &flipped]).regs)
    }

    pub(super) fn reflect(&mut self, incident: &Value, normal: &Value) -> Value {
        let along = self.dot(normal, incident);
        let factor = self.scaled(&along, -2.0);
        self.each(F::MultiplyAddF, &[normal, &factor, incident])
    }

    /// `eta * incident - (eta * along + sqrt(k)) * normal`, where `k = 1 - eta² * (1 - along²)`; or zero if `k` is
    /// negative, which is total reflection.
    pub(super) fn refract(&mut self, incident: &Value, normal: &Value, eta: &Value) -> Value {
        let along = self.dot(normal, incident).regs[0];
        let eta = eta.regs[0];
        let one = self.literal(incident.scalar(), 1.0).regs[0];

        let along_squared = self.apply(F::MultiplyF, &[along, along]);
        let eta_squared = self.apply(F::MultiplyF, &[eta, eta]);
        let across_squared = self.apply(F::SubtractF, &[one, along_squared]);
        let bent = self.apply(F::MultiplyF, &[eta_squared, across_squared]);
        let k = self.apply(F::SubtractF, &[one, bent]);
        let root = self.apply(F::Sqrt, &[k]);
        let is_reflected = self.compare(Comparison::LessF, k, Reg::ZERO);
        let factor = self.apply(F::MultiplyAddF, &[eta, along, root]);

        let mut regs = Vec::new();
        for (&incident, &normal) in incident.regs.iter().zip(&normal.regs) {
            let ahead = self.apply(F::MultiplyF, &[eta, incident]);
            let back = self.apply(F::MultiplyF, &[factor, normal]);
            let refracted = self.apply(F::SubtractF, &[ahead, back]);
            regs.push(self.apply(F::Select, &[is_reflected, Reg::ZERO, refracted]));
        }
        Value::vector(incident.scalar(), regs)
    }

    pub(super) fn determinant(&mut self, matrix: &Value) -> Value {
        let size = matrix.regs.len().isqrt();
        Value::single(matrix.scalar(), self.expand_minors(&matrix.regs, size))
    }

    /// The determinant of a square of entries, by expanding along the first column.
    fn expand_minors(&mut self, entries: &[Reg], size: usize) -> Reg {
        if size == 1 {
            return entries[0];
        }
        let mut total = self.cofactor_term(entries, size, 0);
        for row in 1..size {
            let term = self.cofactor_term(entries, size, row);
            let alternating = if row % 2 == 0 { F::AddF } else { F::SubtractF };
            total = self.apply(alternating, &[total, term]);
        }
        total
    }

    /// An entry of the first column times its minor.
    fn cofactor_term(&mut self, entries: &[Reg], size: usize, row: usize) -> Reg {
        let in_other_rows = (size..size * size).filter(|index| index % size != row);
        let rest: Vec<Reg> = in_other_rows.map(|index| entries[index]).collect();
        let minor = self.expand_minors(&rest, size - 1);
        self.apply(F::MultiplyF, &[entries[row], minor])
    }
}

pub fn transpose(matrix: &Value) -> Value {
    let Type::Matrix { scalar, columns, rows } = matrix.ty else {
        invariant::broken("only a matrix is transposed");
        return matrix.clone();
    };
    let mut regs = Vec::new();
    for row in 0..rows {
        regs.extend((0..columns).map(|column| matrix.regs[(column * rows + row) as usize]));
    }
    Value { ty: Type::Matrix { scalar, columns: rows, rows: columns }, regs }
}
