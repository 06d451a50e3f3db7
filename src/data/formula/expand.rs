//! The algebra of terms (Wilkinson and Rogers, 1973), with R's order of results.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    Intercept, Terms, Variable,
    syntax::{Argument, Expression, Malformed, Node, Operator, malformed},
    terms::Term,
};

const MAX_TERMS: usize = 10_000;
const MAX_INTERACTION_ORDER: usize = 32;
/// Bounds the terms made on the way, most of which may be repeats: `(a + b + ..)^2` makes each twice.
const MAX_WORK: usize = 100 * MAX_TERMS;

type Expanded<T = Vec<Term>> = Result<T, Malformed>;

/// The terms of `right`, read from `text`, and the column of its `(1 | group)`. `dot` lists the columns that
/// `.` stands for.
pub(super) fn expand(right: &Expression, text: &str, dot: &[&str]) -> Expanded<Expansion> {
    let mut expander = Expander {
        text,
        dot,
        variables: Vec::new(),
        index_of_label: FxHashMap::default(),
        offsets: Vec::new(),
        intercept: Intercept::Present,
        group: None,
        has_dot: false,
        work: 0,
    };
    let mut terms = expander.terms(right, Context::Added)?;
    terms.sort_by_key(Vec::len);
    let Expander { variables, offsets, intercept, group, has_dot, .. } = expander;
    let (variables, removed) = separate_unused(variables, &mut terms);
    let terms =
        Terms { variables: variables.into(), terms: terms.into(), offsets: offsets.into(), intercept };
    Ok(Expansion { terms, removed, group, has_dot })
}

#[derive(Debug)]
pub(super) struct Expansion {
    pub terms: Terms,
    /// Variables that are named but end up in no term.
    pub removed: Vec<Variable>,
    pub group: Option<String>,
    pub has_dot: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Context {
    Added,
    Removed,
    /// Inside an interaction, where only variables make sense.
    Multiplied,
}

impl Context {
    fn after(self, sign: Operator) -> Self {
        match (self, sign) {
            (Self::Added, Operator::Minus) => Self::Removed,
            (Self::Removed, Operator::Minus) => Self::Added,
            _ => self,
        }
    }
}

struct Expander<'f> {
    text: &'f str,
    dot: &'f [&'f str],
    variables: Vec<Variable>,
    index_of_label: FxHashMap<String, usize>,
    offsets: Vec<Variable>,
    intercept: Intercept,
    group: Option<String>,
    has_dot: bool,
    work: usize,
}

impl Expander<'_> {
    fn terms(&mut self, expression: &Expression, context: Context) -> Expanded {
        let position = expression.span.start;
        match &expression.node {
            Node::Number(value) if (*value == 0.0 || *value == 1.0) && context != Context::Multiplied => {
                let present = (*value == 1.0) == (context == Context::Added);
                self.intercept = if present { Intercept::Present } else { Intercept::Absent };
                Ok(Vec::new())
            }
            Node::Number(_) => {
                malformed(position, "only 0 and 1 can be added or removed; arithmetic goes inside `I()`")
            }
            Node::Dot => {
                self.has_dot = true;
                self.spend(self.dot.len(), position)?;
                distinct(
                    self.dot.iter().map(|name| vec![self.index(Variable::column(name))]).collect(),
                    position,
                )
            }
            Node::Brackets(inner) => match &inner.node {
                Node::Chain(effect, rest) if rest[0].0 == Operator::Or => {
                    self.random_intercept(effect, rest, context)
                }
                _ => self.terms(inner, context),
            },
            Node::Prefix(Operator::Plus, operand) => self.terms(operand, context),
            Node::Prefix(Operator::Minus, operand) => {
                self.terms(operand, context.after(Operator::Minus)).map(|_| Vec::new())
            }
            Node::Chain(first, rest) => match rest[0].0 {
                Operator::Plus | Operator::Minus => self.sum(first, rest, context),
                Operator::Power => self.power(first, &rest[0].1),
                Operator::Or => {
                    malformed(position, "a random intercept goes in brackets, as in `x + (1 | group)`")
                }
                operator if operator.is_comparison() || operator == Operator::And => {
                    self.variable(expression)
                }
                _ => self.product(first, rest),
            },
            Node::Call(function, arguments) if function == "offset" && context == Context::Added => {
                let [Argument { name: None, value }] = arguments.as_slice() else {
                    return malformed(position, "`offset` takes one argument");
                };
                let offset = Variable::new(value, self.text)?;
                self.spend(self.offsets.len(), position)?;
                if !self.offsets.contains(&offset) {
                    self.offsets.push(offset);
                }
                Ok(Vec::new())
            }
            _ => self.variable(expression),
        }
    }

    fn variable(&mut self, expression: &Expression) -> Expanded {
        Ok(vec![vec![self.index(Variable::new(expression, self.text)?)]])
    }

    fn index(&mut self, variable: Variable) -> usize {
        *self.index_of_label.entry(variable.label.clone()).or_insert_with(|| {
            self.variables.push(variable);
            self.variables.len() - 1
        })
    }

    fn random_intercept(
        &mut self,
        effect: &Expression,
        rest: &[(Operator, Expression)],
        context: Context,
    ) -> Expanded {
        let problem = match (&effect.node, rest) {
            _ if context != Context::Added => "a random intercept must be added as a term of its own",
            _ if self.group.is_some() => "only one random intercept is supported",
            (Node::Number(1.0), [(_, Expression { node: Node::Name(group), .. })]) => {
                self.group = Some(group.clone());
                return Ok(Vec::new());
            }
            (Node::Number(1.0), _) => "the group of a random intercept is one column, as in `(1 | group)`",
            _ => "random slopes are not supported; the only random term is `(1 | group)`",
        };
        malformed(effect.span.start, problem)
    }

    fn sum(&mut self, first: &Expression, rest: &[(Operator, Expression)], context: Context) -> Expanded {
        let mut terms = self.terms(first, context)?;
        for (sign, operand) in rest {
            let mut others = self.terms(operand, context.after(*sign))?;
            if *sign == Operator::Plus {
                terms.append(&mut others);
            } else {
                // Removing a term is much cheaper than making one.
                self.spend(terms.len() / 16, operand.span.start)?;
                let removed: FxHashSet<Term> = others.into_iter().collect();
                terms.retain(|term| !removed.contains(term));
            }
        }
        distinct(terms, first.span.start)
    }

    fn product(&mut self, first: &Expression, rest: &[(Operator, Expression)]) -> Expanded {
        let mut left = self.terms(first, Context::Multiplied)?;
        for (operator, operand) in rest {
            let position = operand.span.start;
            let right = self.terms(operand, Context::Multiplied)?;
            let terms = match operator {
                Operator::Colon => self.interact(&left, &right, position)?,
                Operator::Times => {
                    let both = self.interact(&left, &right, position)?;
                    [left, right, both].concat()
                }
                Operator::Divide => {
                    let nested = self.interact(&[left.concat()], &right, position)?;
                    [left, nested].concat()
                }
                Operator::In => self.interact(&left, &[right.concat()], position)?,
                _ => return malformed(position, "arithmetic goes inside `I()`"),
            };
            left = distinct(terms, position)?;
        }
        Ok(left)
    }

    fn power(&mut self, base: &Expression, exponent: &Expression) -> Expanded {
        let position = exponent.span.start;
        let order = match exponent.node {
            Node::Number(order) if order >= 1.0 && order.fract() == 0.0 => order as usize,
            _ => {
                return malformed(
                    position,
                    "`^` takes a whole order of interaction; a power goes inside `I()`",
                );
            }
        };
        let base = self.terms(base, Context::Multiplied)?;
        let mut terms = base.clone();
        for _ in 1..order.min(base.len()) {
            terms = distinct(self.interact(&base, &terms, position)?, position)?;
        }
        Ok(terms)
    }

    fn interact(&mut self, left: &[Term], right: &[Term], position: usize) -> Expanded {
        self.spend(left.len() * right.len(), position)?;
        let pairs = left.iter().flat_map(|a| right.iter().map(move |b| (a, b)));
        pairs
            .map(|(a, b)| {
                let mut term = [a.as_slice(), b].concat();
                term.sort_unstable();
                term.dedup();
                if term.len() > MAX_INTERACTION_ORDER {
                    let problem =
                        format!("an interaction exceeds the limit of {MAX_INTERACTION_ORDER} variables");
                    return malformed(position, problem);
                }
                Ok(term)
            })
            .collect()
    }

    fn spend(&mut self, work: usize, position: usize) -> Expanded<()> {
        self.work += work;
        if self.work > MAX_WORK { too_many_terms(position) } else { Ok(()) }
    }
}

fn too_many_terms<T>(position: usize) -> Expanded<T> {
    malformed(
        position,
        format!("its expansion exceeds the limit of {MAX_TERMS} terms; list the interactions needed"),
    )
}

/// The first occurrence of each term.
fn distinct(mut terms: Vec<Term>, position: usize) -> Expanded {
    let mut seen = FxHashSet::with_capacity_and_hasher(terms.len(), Default::default());
    let mut first = terms.iter().map(|term| seen.insert(term)).collect::<Vec<_>>().into_iter();
    terms.retain(|_| first.next() == Some(true));
    if terms.len() > MAX_TERMS { too_many_terms(position) } else { Ok(terms) }
}

/// Sets aside the variables that are in no term, so that their missing values cost no rows, and renumbers the rest.
fn separate_unused(variables: Vec<Variable>, terms: &mut [Term]) -> (Vec<Variable>, Vec<Variable>) {
    let mut used = terms.concat();
    used.sort_unstable();
    used.dedup();
    for index in terms.iter_mut().flatten() {
        *index = used.partition_point(|other| other < index);
    }
    let mut is_used = (0..).map(|index| used.binary_search(&index).is_ok());
    variables.into_iter().partition(|_| is_used.next() == Some(true))
}
