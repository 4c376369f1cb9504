//! Builds the graph of a function from its statements, and sums it up for its callers.

use naga::{
    AddressSpace, Block, CollectiveOperation, Expression, Function, GatherMode, Handle, Module, Span,
    Statement, TypeInner,
};

use super::graph::{Graph, Label, Node, UNIFORM};
use super::{Dependence, Need, Operation, Scope, Summary, Violation};

/// The node of what each variable holds: first what the parameters point to, then the locals.
type Values = Vec<Node>;

/// The ways in which control can leave a statement.
#[derive(Clone, Copy, Default, PartialEq)]
struct Exits {
    next: bool,
    breaks: bool,
    continues: bool,
    returns: bool,
}

impl Exits {
    const NEXT: Self = Self { next: true, breaks: false, continues: false, returns: false };

    fn or(self, other: Self) -> Self {
        Self {
            next: self.next || other.next,
            breaks: self.breaks || other.breaks,
            continues: self.continues || other.continues,
            returns: self.returns || other.returns,
        }
    }
}

pub(super) struct Walker<'a> {
    pub module: &'a Module,
    pub function: &'a Function,
    pub scope: Scope,
    pub graph: Graph,
    pub flow: Node,
    pub values: Values,
    pub arguments: Vec<Node>,
    /// By expression.
    pub nodes: Vec<Node>,
    summaries: &'a [Summary],
    needs: Vec<(Node, Need)>,
    /// What the variables hold at the `break`s of the innermost loop or switch, at its `continue`s, and at
    /// each `return`.
    at_break: Option<Values>,
    at_continue: Option<Values>,
    at_return: Option<Values>,
    results: Vec<Node>,
}

impl<'a> Walker<'a> {
    pub fn new(module: &'a Module, function: &'a Function, scope: Scope, summaries: &'a [Summary]) -> Self {
        let mut graph = Graph::new();
        let count = function.arguments.len();
        let inputs: Vec<Node> =
            (0..=2 * count).map(|input| graph.add(Label::Input(input), Vec::new())).collect();
        let mut values = inputs[1 + count..].to_vec();
        values.resize(count + function.local_variables.len(), UNIFORM);
        Self {
            module,
            function,
            scope,
            graph,
            flow: inputs[0],
            values,
            arguments: inputs[1..=count].to_vec(),
            nodes: vec![UNIFORM; function.expressions.len()],
            summaries,
            needs: Vec::new(),
            at_break: None,
            at_continue: None,
            at_return: None,
            results: Vec::new(),
        }
    }

    pub fn summarise(mut self, violations: &mut Vec<Violation>) -> Summary {
        for (handle, expression) in self.function.expressions.iter() {
            if let Expression::FunctionArgument(index) = *expression {
                self.nodes[handle.index()] = self.arguments[index as usize];
            }
        }
        if self.block(&self.function.body).next {
            self.at_return = self.joined(self.at_return.clone());
        }
        let result = self.graph.all(std::mem::take(&mut self.results));
        let taint = self.graph.taint();
        let mut needs = vec![None; 1 + 2 * self.arguments.len()];
        let mut seen = Vec::new();
        for (node, need) in &self.needs {
            match self.graph.blame(&taint, *node) {
                Some(blame) => violations.push(Violation { need: *need, blame }),
                None => self.graph.inputs(*node, &mut seen, |input| needs[input] = Some(*need)),
            }
        }
        let dependence = |node| {
            let mut inputs = Vec::new();
            self.graph.inputs(node, &mut Vec::new(), |input| inputs.push(input));
            Dependence { source: self.graph.blame(&taint, node).map(|blame| blame.source), inputs }
        };
        let left = self.at_return.as_ref().unwrap_or(&self.values);
        let pointee = |(argument, &node): (&naga::FunctionArgument, &Node)| {
            let ty = &self.module.types[argument.ty].inner;
            matches!(ty, TypeInner::Pointer { space: AddressSpace::Function, .. }).then(|| dependence(node))
        };
        Summary {
            needs,
            result: dependence(result),
            pointees: self.function.arguments.iter().zip(left).map(pointee).collect(),
        }
    }

    /// Notes that an operation needs a node to be uniform, if this scope is the one that it cares about.
    pub fn require(&mut self, node: Node, operation: Operation, span: Span) {
        if operation.scope() == self.scope && operation.is_enforced(self.module, self.function) {
            self.needs.push((node, Need { operation, span }));
        }
    }

    /// What the variables hold where this path meets others.
    fn joined(&mut self, others: Option<Values>) -> Option<Values> {
        let Some(others) = others else { return Some(self.values.clone()) };
        let join = |(a, &b): (Node, &Node)| if a == b { a } else { self.graph.all([a, b]) };
        Some(others.into_iter().zip(&self.values).map(join).collect())
    }

    fn block(&mut self, block: &Block) -> Exits {
        let mut exits = Exits::NEXT;
        for (statement, span) in block.span_iter() {
            if exits.next {
                exits = Exits { next: false, ..exits }.or(self.statement(statement, *span));
            }
        }
        exits
    }

    fn statement(&mut self, statement: &Statement, span: Span) -> Exits {
        match statement {
            Statement::Block(block) => self.block(block),
            Statement::If { condition, accept, reject } => {
                self.branch(*condition, &[accept, reject], span, false)
            }
            Statement::Switch { selector, cases } => {
                // Cases that share a body come as empty ones that fall through.
                let bodies: Vec<_> =
                    cases.iter().filter(|case| !case.fall_through).map(|case| &case.body).collect();
                self.branch(*selector, &bodies, span, true)
            }
            Statement::Loop { body, continuing, break_if } => self.repeat(body, continuing, *break_if, span),
            Statement::Break => {
                let others = self.at_break.take();
                self.at_break = self.joined(others);
                Exits { breaks: true, ..Exits::default() }
            }
            Statement::Continue => {
                let others = self.at_continue.take();
                self.at_continue = self.joined(others);
                Exits { continues: true, ..Exits::default() }
            }
            Statement::Return { value } => {
                self.results.extend(value.iter().flat_map(|value| [self.nodes[value.index()], self.flow]));
                let others = self.at_return.take();
                self.at_return = self.joined(others);
                Exits { returns: true, ..Exits::default() }
            }
            _ => {
                self.effect(statement, span);
                Exits::NEXT
            }
        }
    }

    fn under(&mut self, condition: Handle<Expression>, statement: Span) -> Node {
        let span = Some(self.function.expressions.get_span(condition)).filter(Span::is_defined);
        self.graph
            .add(Label::Branch(span.unwrap_or(statement)), vec![self.nodes[condition.index()], self.flow])
    }

    fn branch(
        &mut self,
        condition: Handle<Expression>,
        bodies: &[&Block],
        span: Span,
        is_switch: bool,
    ) -> Exits {
        let (before, inside) = (self.flow, self.under(condition, span));
        let outer_break = if is_switch { self.at_break.take() } else { None };
        let (start, mut after) = (self.values.clone(), None);
        let (mut exits, mut ends) = (Exits::default(), Vec::new());
        for body in bodies {
            self.flow = inside;
            self.values.clone_from(&start);
            let own = self.block(body);
            if own.next {
                after = self.joined(after);
            }
            exits = exits.or(own);
            ends.push(self.flow);
        }
        if is_switch {
            if let Some(broken) = std::mem::replace(&mut self.at_break, outer_break) {
                self.values = broken;
                after = self.joined(after);
            }
            exits = Exits { next: exits.next || exits.breaks, breaks: false, ..exits };
        }
        self.values = after.unwrap_or(start);
        // Threads meet again only if none can have left another way.
        self.flow = if exits == Exits::NEXT { before } else { self.graph.all(ends) };
        exits
    }

    fn repeat(
        &mut self,
        body: &Block,
        continuing: &Block,
        break_if: Option<Handle<Expression>>,
        span: Span,
    ) -> Exits {
        let before = self.flow;
        let outer = (self.at_break.take(), self.at_continue.take());
        let top = self.graph.add(Label::Plain, vec![before]);
        self.flow = top;
        for value in &mut self.values {
            *value = self.graph.add(Label::Plain, vec![*value]);
        }
        let at_top = self.values.clone();

        let mut exits = self.block(body);
        let continued = self.at_continue.take();
        if let Some(values) = if exits.next { self.joined(continued) } else { continued } {
            self.values = values;
            self.block(continuing);
            if let Some(condition) = break_if {
                self.flow = self.under(condition, span);
                exits = exits.or(self.statement(&Statement::Break, span));
            }
            self.graph.link(top, self.flow);
            at_top.iter().zip(&self.values).for_each(|(&top, &end)| self.graph.link(top, end));
        }

        self.values = self.at_break.take().unwrap_or(at_top);
        (self.at_break, self.at_continue) = outer;
        if !exits.returns {
            self.flow = before;
        }
        Exits { next: exits.breaks, returns: exits.returns, ..Exits::default() }
    }

    /// A statement that always goes on to the next.
    fn effect(&mut self, statement: &Statement, span: Span) {
        match *statement {
            Statement::Emit(ref range) => {
                range.clone().for_each(|handle| self.nodes[handle.index()] = self.evaluate(handle))
            }
            Statement::ControlBarrier(flags) if !flags.contains(naga::Barrier::SUB_GROUP) => {
                self.require(self.flow, Operation::Barrier, span);
            }
            Statement::WorkGroupUniformLoad { pointer, .. } => {
                self.require(self.flow, Operation::Barrier, span);
                self.require(self.nodes[pointer.index()], Operation::UniformLoadPointer, span);
            }
            Statement::Store { pointer, value } => self.store(pointer, self.nodes[value.index()]),
            Statement::Atomic { result: Some(result), .. } => {
                self.nodes[result.index()] = self.source("the result of an atomic".into());
            }
            Statement::Call { function, ref arguments, result } => self.call(function, arguments, result),
            Statement::SubgroupBallot { result, predicate } => self.subgroup(result, predicate, span),
            Statement::SubgroupCollectiveOperation { collective_op, argument, result, .. } => {
                self.subgroup(
                    result,
                    (collective_op == CollectiveOperation::Reduce).then_some(argument),
                    span,
                );
            }
            Statement::SubgroupGather { mode, argument, result } => {
                if let GatherMode::ShuffleUp(by) | GatherMode::ShuffleDown(by) | GatherMode::ShuffleXor(by) =
                    mode
                {
                    self.require(self.nodes[by.index()], Operation::ShuffleDistance, span);
                }
                self.subgroup(
                    result,
                    matches!(mode, GatherMode::Broadcast(_) | GatherMode::BroadcastFirst).then_some(argument),
                    span,
                );
            }
            _ => {}
        }
    }

    /// `shared` is the argument of an operation that gives every lane the same result. Chromium counts that
    /// result as uniform only if the argument is.
    fn subgroup(&mut self, result: Handle<Expression>, shared: Option<Handle<Expression>>, span: Span) {
        self.require(self.flow, Operation::Subgroup, span);
        self.nodes[result.index()] = match shared.filter(|_| self.scope == Scope::Subgroup) {
            Some(argument) => self.nodes[argument.index()],
            None => self.source("the result of a subgroup operation".into()),
        };
    }

    fn call(
        &mut self,
        function: Handle<Function>,
        arguments: &[Handle<Expression>],
        result: Option<Handle<Expression>>,
    ) {
        let Some(summary) = self.summaries.get(function.index()) else { return };
        let mut inputs = vec![self.flow];
        inputs.extend(arguments.iter().map(|argument| self.nodes[argument.index()]));
        for (&argument, pointee) in arguments.iter().zip(&summary.pointees) {
            inputs.push(if pointee.is_some() { self.load(argument) } else { UNIFORM });
        }
        self.needs
            .extend(inputs.iter().zip(&summary.needs).filter_map(|(&node, need)| Some((node, (*need)?))));
        let node_of = |walker: &mut Self, dependence: &Dependence| match &dependence.source {
            Some(source) => walker.source(source.clone()),
            None => walker.graph.all(dependence.inputs.iter().map(|&input| inputs[input])),
        };
        for (&argument, pointee) in arguments.iter().zip(&summary.pointees) {
            if let Some(pointee) = pointee {
                let node = node_of(self, pointee);
                self.store(argument, node);
            }
        }
        if let Some(result) = result {
            self.nodes[result.index()] = node_of(self, &summary.result);
        }
    }
}
