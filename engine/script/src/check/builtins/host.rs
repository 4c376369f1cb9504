//! `_Host`, through which the system library reaches the machine and the compiler. Nothing else can name it.

use super::{Call, exactly};
use crate::check::Checker;

use crate::ir::{Expr, ExprKind, HostCall, Intrinsic, Small, Type};

pub const OWNER: &str = "_Host";

fn host_call(name: &str) -> Option<(HostCall, Type)> {
    let bytes = || Type::array(Type::Small(Small::Byte));
    Some(match name {
        "ParseDouble" => (HostCall::ParseDouble, Type::DOUBLE),
        "ParseFloat" => (HostCall::ParseFloat, Type::FLOAT),
        "JoinText" => (HostCall::JoinText, Type::String),
        "Milliseconds" => (HostCall::Milliseconds, Type::DOUBLE),
        "ReadFile" => (HostCall::ReadFile, bytes()),
        "WriteFile" => (HostCall::WriteFile, Type::Void),
        "DecodeText" => (HostCall::DecodeText, Type::String),
        "EncodeText" => (HostCall::EncodeText, bytes()),
        "EncodePng" => (HostCall::EncodePng, bytes()),
        _ => return None,
    })
}

impl<'a> Checker<'a> {
    /// Its callers are the system library's own, so their arguments have the right types. `None` for an unknown name.
    pub(super) fn call_host(&mut self, Call { name, arguments, span }: Call<'a>) -> Option<Expr> {
        let Some(values) = self.known_values(arguments) else { return Some(Expr::unknown(span)) };
        if let Some((call, result)) = host_call(name.text) {
            return Some(Expr::intrinsic(Intrinsic::Host(call), values, result, span));
        }
        if name.text == "IsOnGpu" {
            return Some(Expr::is_on_gpu(span));
        }
        let [value] = exactly(values)?;
        Some(match (name.text, &value.ty) {
            ("Characters", _) => self.characters(value),
            ("Describe", ty) if ty.is_array() && !self.is_object(ty) => Expr::text(&self.type_name(ty), span),
            ("Describe", _) => self.concatenate([value], span),
            ("Text", _) => Expr::text_from_units(value, span),
            ("Members", &Type::Enum(id)) => {
                let mut numbers: Vec<i32> =
                    self.program[id].variants.iter().map(|(_, number)| *number).collect();
                numbers.sort_by_key(|number| *number as u32);
                let members =
                    numbers.into_iter().map(|number| Expr::int(number, span).typed(value.ty.clone()));
                Expr::new(ExprKind::Construct(members.collect()), Type::array(value.ty.clone()), span)
            }
            ("Members", _) => self.error(span, format!("`{}` is no enum", self.type_name(&value.ty))),
            _ => return None,
        })
    }
}
