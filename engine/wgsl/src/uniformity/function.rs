//! Builds the graph of a function from its statements, and sums it up for its callers.

use naga::{
    AddressSpace, Block, CollectiveOperation, Expression, Function, GatherMode, Handle, Module, Span,
    Statement, TypeInner,
};
use warpscope_base::invariant;

use super::graph::{Graph, Label, Node, UNIFORM};
use super::source::Source;
use super::{Dependence, Need, Operation, Scope, Summary, Violation};

/// The node of what each variable holds: first what the parameters point to, then the locals.
type Values = Vec<Node>;

/// The ways in which control can leave a statement: what the specification calls its behaviours.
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
    /// Uniform if all threads, or none, reach the statement in hand.
    pub flow: Node,
    pub values: Values,
    pub arguments: Vec<Node>,
    /// By expression.
    pub nodes: Vec<Node>,
    summaries: &'a [Summary],
    /// The nodes that must be uniform, and what for.
    needs: Vec<(Node, Need)>,
    /// What the variables hold at the `break`s of the innermost loop or switch, at its `continue`s, and at
    /// each `return`.
    at_break: Option<Values>,
    at_continue: Option<Values>,
    at_return: Option<Values>,
    /// What the returned value depends on.
    results: Vec<Node>,
}

impl<'a> Walker<'a> {
    pub fn new(module: &'a Module, function: &'a Function, scope: Scope, summaries: &'a [Summary]) -> Self {
        let mut graph = Graph::new();
        let count = function.arguments.len();
        // The flow of control, the arguments, and what those point to: see `Summary`.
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
            join(&mut self.graph, &mut self.at_return, &self.values);
        }
        let result = self.graph.all(std::mem::take(&mut self.results));
        let taint = self.graph.taint();

        // A need that reaches a source is a violation. One that reaches only inputs is passed on to the callers.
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
        let final_values = self.at_return.as_ref().unwrap_or(&self.values);
        let pointee = |(argument, &node): (&naga::FunctionArgument, &Node)| {
            let ty = &self.module.types[argument.ty].inner;
            matches!(ty, TypeInner::Pointer { space: AddressSpace::Function, .. }).then(|| dependence(node))
        };
        Summary {
            needs,
            result: dependence(result),
            pointees: self.function.arguments.iter().zip(final_values).map(pointee).collect(),
        }
    }

    /// Notes that an operation needs a node to be uniform, if this scope is the one that it cares about.
    pub fn require(&mut self, node: Node, operation: Operation, span: Span) {
        if operation.scope() == self.scope && operation.is_enforced(self.module, self.function) {
            self.needs.push((node, Need { operation, span }));
        }
    }

    fn block(&mut self, block: &Block) -> Exits {
        let mut exits = Exits::NEXT;
        for (statement, span) in block.span_iter() {
            // What follows is unreachable, and needs nothing.
            if !exits.next {
                break;
            }
            exits.next = false;
            exits = exits.or(self.statement(statement, *span));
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
            Statement::Loop { body, continuing, break_if } => {
                self.loop_statement(body, continuing, *break_if, span)
            }
            Statement::Break => {
                join(&mut self.graph, &mut self.at_break, &self.values);
                Exits { breaks: true, ..Exits::default() }
            }
            Statement::Continue => {
                join(&mut self.graph, &mut self.at_continue, &self.values);
                Exits { continues: true, ..Exits::default() }
            }
            Statement::Return { value } => {
                if let Some(value) = value {
                    self.results.extend([self.nodes[value.index()], self.flow]);
                }
                join(&mut self.graph, &mut self.at_return, &self.values);
                Exits { returns: true, ..Exits::default() }
            }
            _ => {
                self.effect(statement, span);
                Exits::NEXT
            }
        }
    }

    /// The flow of control under a condition. A constant one has no span of its own.
    fn flow_under(&mut self, condition: Handle<Expression>, statement: Span) -> Node {
        let own = self.function.expressions.get_span(condition);
        let span = if own.is_defined() { own } else { statement };
        self.graph.add(Label::Branch(span), vec![self.nodes[condition.index()], self.flow])
    }

    /// An `if` or a `switch`.
    fn branch(
        &mut self,
        condition: Handle<Expression>,
        bodies: &[&Block],
        span: Span,
        is_switch: bool,
    ) -> Exits {
        let before = self.flow;
        let inside = self.flow_under(condition, span);
        let outer_break = if is_switch { self.at_break.take() } else { None };
        let start = self.values.clone();

        let mut after = None;
        let mut exits = Exits::default();
        let mut ends = Vec::new();
        for body in bodies {
            self.flow = inside;
            self.values.clone_from(&start);
            let own = self.block(body);
            if own.next {
                join(&mut self.graph, &mut after, &self.values);
            }
            exits = exits.or(own);
            ends.push(self.flow);
        }

        // A `break` in a switch goes on to the next statement.
        if is_switch {
            if let Some(at_break) = std::mem::replace(&mut self.at_break, outer_break) {
                join(&mut self.graph, &mut after, &at_break);
            }
            exits = Exits { next: exits.next || exits.breaks, breaks: false, ..exits };
        }
        self.values = after.unwrap_or(start);
        // Threads reconverge only if none can have left another way.
        self.flow = if exits == Exits::NEXT { before } else { self.graph.all(ends) };
        exits
    }

    fn loop_statement(
        &mut self,
        body: &Block,
        continuing: &Block,
        break_if: Option<Handle<Expression>>,
        span: Span,
    ) -> Exits {
        let before = self.flow;
        let outer_break = self.at_break.take();
        let outer_continue = self.at_continue.take();

        // The flow and each variable get a fresh node at the top, like a phi. Linking those to the end of the body
        // accounts for every iteration in one pass.
        let top = self.graph.add(Label::Plain, vec![before]);
        self.flow = top;
        for value in &mut self.values {
            *value = self.graph.add(Label::Plain, vec![*value]);
        }
        let at_top = self.values.clone();

        let mut exits = self.block(body);
        if exits.next {
            join(&mut self.graph, &mut self.at_continue, &self.values);
        }
        if let Some(values) = self.at_continue.take() {
            self.values = values;
            self.block(continuing);
            if let Some(condition) = break_if {
                self.flow = self.flow_under(condition, span);
                exits = exits.or(self.statement(&Statement::Break, span));
            }
            self.graph.link(top, self.flow);
            for (&top, &end) in at_top.iter().zip(&self.values) {
                self.graph.link(top, end);
            }
        }

        self.values = self.at_break.take().unwrap_or(at_top);
        self.at_break = outer_break;
        self.at_continue = outer_continue;
        // Threads reconverge after a loop, unless some may have returned from it.
        if !exits.returns {
            self.flow = before;
        }
        Exits { next: exits.breaks, returns: exits.returns, ..Exits::default() }
    }

    /// A statement that always goes on to the next.
    fn effect(&mut self, statement: &Statement, span: Span) {
        match *statement {
            Statement::Emit(ref range) => {
                for handle in range.clone() {
                    self.nodes[handle.index()] = self.evaluate(handle);
                }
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
                self.nodes[result.index()] = self.source(Source::Atomic);
            }
            Statement::Call { function, ref arguments, result } => self.call(function, arguments, result),
            Statement::SubgroupBallot { result, predicate } => self.subgroup(result, predicate, span),
            Statement::SubgroupCollectiveOperation { collective_op, argument, result, .. } => {
                let is_reduction = collective_op == CollectiveOperation::Reduce;
                self.subgroup(result, is_reduction.then_some(argument), span);
            }
            Statement::SubgroupGather { mode, argument, result } => {
                if let GatherMode::ShuffleUp(by) | GatherMode::ShuffleDown(by) | GatherMode::ShuffleXor(by) =
                    mode
                {
                    self.require(self.nodes[by.index()], Operation::ShuffleDistance, span);
                }
                let is_broadcast = matches!(mode, GatherMode::Broadcast(_) | GatherMode::BroadcastFirst);
                self.subgroup(result, is_broadcast.then_some(argument), span);
            }
            _ => {}
        }
    }

    /// `shared` is the argument of an operation that gives every lane the same result. Chromium counts that
    /// result as uniform only if the argument is.
    fn subgroup(&mut self, result: Handle<Expression>, shared: Option<Handle<Expression>>, span: Span) {
        self.require(self.flow, Operation::Subgroup, span);
        self.nodes[result.index()] = match shared {
            Some(argument) if self.scope == Scope::Subgroup => self.nodes[argument.index()],
            _ => self.source(Source::SubgroupOperation),
        };
    }

    fn call(
        &mut self,
        function: Handle<Function>,
        arguments: &[Handle<Expression>],
        result: Option<Handle<Expression>>,
    ) {
        let Some(summary) = self.summaries.get(function.index()) else {
            return invariant::broken("a function is analysed before its callers");
        };
        let mut inputs = vec![self.flow];
        inputs.extend(arguments.iter().map(|argument| self.nodes[argument.index()]));
        for (&argument, pointee) in arguments.iter().zip(&summary.pointees) {
            inputs.push(if pointee.is_some() { self.load(argument) } else { UNIFORM });
        }
        for (&node, need) in inputs.iter().zip(&summary.needs) {
            if let Some(need) = *need {
                self.needs.push((node, need));
            }
        }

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

/// Merges one more path into what the variables hold where several paths meet.
fn join(graph: &mut Graph, merged: &mut Option<Values>, path: &[Node]) {
    let Some(merged) = merged else {
        *merged = Some(path.to_vec());
        return;
    };
    for (value, &other) in merged.iter_mut().zip(path) {
        if *value != other {
            *value = graph.all([*value, other]);
        }
    }
}
