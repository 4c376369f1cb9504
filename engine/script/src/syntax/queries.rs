//! LINQ's query expressions. Each clause becomes the call that C# defines it as.
//!
//! Where a clause adds a variable, the items from then on are tuples of all the variables, which each later lambda takes
//! apart again.

use warpscope_base::source::Span;

use super::ast::*;
use super::parser::{LEVEL, Parser};

/// The parameter that holds all of a query's variables. No script can write its name.
const ROW: &str = "(row)";

struct Query<'s> {
    items: Expr<'s>,
    variables: Vec<Name<'s>>,
}

fn named(name: Name<'_>) -> Expr<'_> {
    Expr::new(ExprKind::Name(name, Vec::new()), name.span)
}

fn by_value(value: Expr<'_>) -> Argument<'_> {
    Argument { name: None, mode: Mode::Value, value }
}

/// `items.method(arguments)`
fn call<'s>(items: Expr<'s>, method: &'s str, arguments: Vec<Expr<'s>>, span: Span) -> Expr<'s> {
    let callee = Expr::new(ExprKind::Member(items, Name::generated(method, span), Vec::new()), span);
    Expr::new(ExprKind::Call(callee, arguments.into_iter().map(by_value).collect()), span)
}

/// A lambda from an item to `value`, in which the `variables` are in scope, and then `extra` as a second parameter.
fn lambda<'s>(variables: &[Name<'s>], extra: Option<Name<'s>>, value: Expr<'s>) -> Expr<'s> {
    let span = value.span;
    let (item, body) = match variables {
        [only] => (*only, Body::Expr(value)),
        _ => {
            let row = Name::generated(ROW, span);
            let var = TypeRef::named(Name::generated("var", span));
            let declare = |name: &Name<'s>| by_value(Expr::new(ExprKind::Declare(var.clone(), *name), span));
            let parts = Expr::new(ExprKind::Tuple(variables.iter().map(declare).collect()), span);
            let take_apart = StmtKind::Expr(Expr::new(ExprKind::Assign(parts, None, named(row)), span));
            let statements = [take_apart, StmtKind::Return(Some(value))].map(|kind| Stmt { kind, span });
            (row, Body::Block(statements.into(), span))
        }
    };
    let parameters = [item].into_iter().chain(extra).map(|name| LambdaParameter { ty: None, name });
    Expr::new(ExprKind::Lambda(parameters.collect(), body), span)
}

impl<'s> Query<'s> {
    /// Applies a method whose lambdas give these values.
    fn apply(self, method: &'s str, values: Vec<Expr<'s>>, span: Span) -> Self {
        let lambdas = values.into_iter().map(|value| lambda(&self.variables, None, value)).collect();
        Self { items: call(self.items, method, lambdas, span), ..self }
    }

    /// The tuple of the variables and one more value.
    fn row_with(&self, value: Expr<'s>) -> Expr<'s> {
        let span = value.span;
        let parts = self.variables.iter().copied().map(named).chain([value]);
        Expr::new(ExprKind::Tuple(parts.map(by_value).collect()), span)
    }
}

impl<'s> Parser<'s> {
    /// `from x in` or `from int x in`
    pub(super) fn at_query(&self) -> bool {
        let is_untyped = self.is_name_at(self.at + 1) && self.peek(2) == "in";
        is_untyped || self.skip_declared(self.at + 1).is_some_and(|after| self.text_at(after) == "in")
    }

    pub(super) fn query(&mut self) -> Expr<'s> {
        let start = self.span();
        self.bump();
        let (variable, items) = self.variable_in_items();
        let mut query = Query { items, variables: vec![variable] };
        loop {
            // A call, its member and its lambda.
            (0..LEVEL).for_each(|_| self.link());
            let clause = self.peek(0);
            if !matches!(clause, "where" | "orderby" | "let" | "from" | "join" | "select" | "group") {
                self.expected("`select` or `group`");
                return Expr::new(ExprKind::Error, start);
            }
            self.bump();
            query = self.query_clause(clause, query, start);
            if matches!(clause, "select" | "group") {
                let Some(variable) = self.optional("into", Self::name) else { return query.items };
                query.variables = vec![variable];
            }
        }
    }

    fn variable_in_items(&mut self) -> (Name<'s>, Expr<'s>) {
        if self.peek(1) != "in" {
            self.type_ref();
        }
        let variable = self.name();
        self.expect("in");
        (variable, self.expression())
    }

    fn query_clause(&mut self, clause: &str, query: Query<'s>, start: Span) -> Query<'s> {
        match clause {
            "where" => query.apply("Where", vec![self.expression()], self.since(start)),
            "select" => query.apply("Select", vec![self.expression()], self.since(start)),
            "orderby" => self.orderings(query, start),
            "group" => {
                let element = self.expression();
                self.expect("by");
                query.apply("GroupBy", vec![self.expression(), element], self.since(start))
            }
            "let" => {
                let variable = self.name();
                self.expect("=");
                let row = query.row_with(self.expression());
                let mut query = query.apply("Select", vec![row], self.since(start));
                query.variables.push(variable);
                query
            }
            _ => self.second_source(clause == "join", query, start),
        }
    }

    fn orderings(&mut self, mut query: Query<'s>, start: Span) -> Query<'s> {
        let mut methods = ["OrderBy", "OrderByDescending"];
        loop {
            let key = self.expression();
            let descends = !self.eat("ascending") && self.eat("descending");
            query = query.apply(methods[usize::from(descends)], vec![key], self.since(start));
            if !self.eat(",") {
                return query;
            }
            self.link();
            methods = ["ThenBy", "ThenByDescending"];
        }
    }

    /// A further `from`, or a `join`.
    fn second_source(&mut self, is_join: bool, query: Query<'s>, start: Span) -> Query<'s> {
        let (variable, others) = self.variable_in_items();
        let row = lambda(&query.variables, Some(variable), query.row_with(named(variable)));
        let Query { items, mut variables } = query;
        let items = if is_join {
            self.expect("on");
            let own_key = lambda(&variables, None, self.expression());
            self.expect("equals");
            let other_key = lambda(&[variable], None, self.expression());
            call(items, "Join", vec![others, own_key, other_key, row], self.since(start))
        } else {
            call(items, "SelectMany", vec![lambda(&variables, None, others), row], self.since(start))
        };
        variables.push(variable);
        Query { items, variables }
    }
}
