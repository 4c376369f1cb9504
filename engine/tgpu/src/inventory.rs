//! The instructions and branches of a program, for coverage.

use warpscope_base::inventory::{Choice, Inventory, Way};

use crate::assembly::Assembly;
use crate::instructions::{Opcode, Shape};

impl Assembly {
    pub fn add_to_inventory(&self, inventory: &mut Inventory) {
        let start = inventory.statements.len();
        inventory.add_function(|inventory| {
            for instruction in &self.instructions {
                inventory.add_statement(instruction.span);
            }
        });

        for (pc, instruction) in self.instructions.iter().enumerate() {
            let is_conditional =
                instruction.opcode.definition().shape == Shape::Branches && instruction.opcode != Opcode::JMP;
            if !is_conditional {
                continue;
            }
            // A branch to the next instruction, or to itself, goes on there either way.
            let next = pc + 1;
            let target = instruction.target.as_number().and_then(|target| usize::try_from(target).ok());
            if target == Some(pc) || target == Some(next) {
                continue;
            }
            let way_to = |choice, pc: Option<usize>| match pc {
                Some(pc) if pc < self.instructions.len() => {
                    Way { choice, statements: start + pc..start + pc + 1 }
                }
                _ => Way::past(choice),
            };
            let ways = vec![way_to(Choice::True, target), way_to(Choice::False, Some(next))];
            inventory.add_decision(instruction.span, ways);
        }
    }
}
