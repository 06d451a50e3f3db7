//! The formulas of the primitive table, recorded once and spliced into graphs.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::nodes::{Graph, Id};
use crate::real::Primitive;
use crate::tape::{Recorded, Recording, record};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Formula {
    /// The partial derivative in one argument, from the arguments and the result.
    Slope(usize),
    /// The value in cheaper primitives.
    Expansion,
}

thread_local! {
    static TEMPLATES: RefCell<FxHashMap<(Primitive, Formula), Rc<Recording>>> = RefCell::default();
}

fn template(primitive: Primitive, formula: Formula) -> Rc<Recording> {
    let arity = primitive.arity();
    let mut function = |inputs: &[Recorded]| match formula {
        Formula::Slope(which) => vec![primitive.slope(which, &inputs[..arity], inputs[arity])],
        Formula::Expansion => primitive.expand(&inputs[..arity]).into_iter().collect(),
    };
    TEMPLATES.with_borrow_mut(|templates| {
        let recording = templates.entry((primitive, formula)).or_insert_with(|| {
            Rc::new(record(&[0.5; 4][..=arity], &mut function).expect("the table uses only its own inputs"))
        });
        Rc::clone(recording)
    })
}

impl Graph {
    /// The partial derivative of `result`, which is `primitive` of `operands`, in one operand.
    pub(super) fn slope(&mut self, primitive: Primitive, which: usize, operands: &[Id], result: Id) -> Id {
        let mut inputs = [result; 4];
        inputs[..operands.len()].copy_from_slice(operands);
        self.splice(&template(primitive, Formula::Slope(which)), &inputs, Self::apply)
            .expect("a slope has one output")
    }

    /// `primitive` of `operands` in the cheapest primitives, which related functions then share.
    pub(super) fn lowered(&mut self, primitive: Primitive, operands: &[Id]) -> Id {
        use Primitive::*;
        match (primitive, operands) {
            (Add | Sub | Mul | Div | Neg | Recip | Abs | Exp | Ln, _) => self.apply(primitive, operands),
            (Powi(n @ 2..=16), &[base]) => {
                let half = self.lowered(Powi(n / 2), &[base]);
                let square = self.mul(half, half);
                if n % 2 == 1 { self.mul(square, base) } else { square }
            }
            (Powi(n @ -16..=-2), &[base]) => {
                let inverse = self.plain(Recip, &[base]);
                self.lowered(Powi(-n), &[inverse])
            }
            _ => {
                let mut inputs = [operands[0]; 4];
                inputs[..operands.len()].copy_from_slice(operands);
                let expanded = self.splice(&template(primitive, Formula::Expansion), &inputs, Self::lowered);
                expanded.unwrap_or_else(|| self.apply(primitive, operands))
            }
        }
    }

    fn splice(&mut self, template: &Recording, inputs: &[Id], build: super::stable::Build) -> Option<Id> {
        let output = *template.outputs.first()?;
        let (mut position, mut found) = (0, None);
        self.replay(template, inputs, build, |id| {
            if position == output {
                found = Some(id);
            }
            position += 1;
        });
        found
    }
}
