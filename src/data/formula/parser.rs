//! Text to syntax tree, by precedence climbing over the part of R's grammar that formulas use.

use super::syntax::{Argument, Expression, Malformed, Node, Operator, malformed, name_length};

/// Everything that walks the tree recurses, so this bounds the stack.
const MAX_NESTING: usize = 64;
const MAX_LENGTH: usize = 250_000;

type Parsed<T = Expression> = Result<T, Malformed>;

/// The sides of `left ~ right`.
pub(super) fn parse_formula(text: &str) -> Parsed<(Option<Expression>, Expression)> {
    let mut parser = Parser::new(text)?;
    let left = if parser.rest().starts_with('~') { None } else { Some(parser.expression(0)?) };
    parser.expect("~", "expected `~`, as in `y ~ x + z`; a name with spaces or signs goes in backquotes")?;
    Ok((left, parser.expression_to_end()?))
}

pub(super) fn parse_expression(text: &str) -> Parsed {
    Parser::new(text)?.expression_to_end()
}

struct Parser<'t> {
    text: &'t str,
    /// The end of the last token read.
    position: usize,
    depth: usize,
}

impl<'t> Parser<'t> {
    fn new(text: &'t str) -> Parsed<Self> {
        if text.len() > MAX_LENGTH {
            return malformed(
                0,
                format!("it exceeds the limit of {MAX_LENGTH} bytes; use `.` for all columns"),
            );
        }
        Ok(Self { text, position: 0, depth: 0 })
    }

    fn rest(&self) -> &'t str {
        self.text[self.position..].trim_start()
    }

    fn next_position(&self) -> usize {
        self.text.len() - self.rest().len()
    }

    fn advance(&mut self, length: usize) -> &'t str {
        let start = self.next_position();
        self.position = start + length;
        &self.text[start..self.position]
    }

    fn accept(&mut self, token: &str) -> bool {
        let found = self.rest().starts_with(token);
        if found {
            self.advance(token.len());
        }
        found
    }

    fn expect(&mut self, token: &str, problem: &str) -> Parsed<()> {
        if self.accept(token) { Ok(()) } else { malformed(self.next_position(), problem) }
    }

    fn peek_operator(&self) -> Option<(&'static str, Operator)> {
        let rest = self.rest();
        let first = rest.as_bytes().first()?;
        let matches = |spelling: &str| spelling.as_bytes()[0] == *first && rest.starts_with(spelling);
        Operator::SPELLINGS.into_iter().find(|(spelling, _)| matches(spelling))
    }

    fn expression_to_end(&mut self) -> Parsed {
        let expression = self.expression(0)?;
        let problem = match self.rest().chars().next() {
            None => return Ok(expression),
            Some(')') => "this `)` closes nothing",
            Some('~') => "a formula has only one `~`",
            Some(_) => "expected an operator such as `+`; a name with spaces or signs goes in backquotes",
        };
        malformed(self.next_position(), problem)
    }

    /// An expression whose operators all bind at least as tightly as `lowest`.
    fn expression(&mut self, lowest: u8) -> Parsed {
        let start = self.next_position();
        self.depth += 1;
        if self.depth > MAX_NESTING {
            let problem =
                format!("its nesting exceeds the limit of {MAX_NESTING}; compute the term as a column");
            return malformed(start, problem);
        }
        let mut left = Expression { node: self.operand()?, span: start..self.position };
        while let Some((spelling, operator)) = self.peek_operator()
            && operator != Operator::Not
            && operator.precedence() >= lowest
        {
            let position = self.next_position();
            self.advance(spelling.len());
            // Powers alone group from the right.
            let right = self.expression(operator.precedence() + u8::from(operator != Operator::Power))?;
            match &mut left.node {
                Node::Chain(_, rest) if rest[0].0.precedence() == operator.precedence() => {
                    if operator.is_comparison() {
                        return malformed(position, "comparisons cannot be chained; join them with `&`");
                    }
                    rest.push((operator, right));
                    left.span.end = self.position;
                }
                _ => {
                    let node = Node::Chain(Box::new(left), vec![(operator, right)]);
                    left = Expression { node, span: start..self.position };
                }
            }
        }
        self.depth -= 1;
        Ok(left)
    }

    fn operand(&mut self) -> Parsed<Node> {
        let (start, rest) = (self.next_position(), self.rest());
        if let Some((_, operator @ (Operator::Plus | Operator::Minus | Operator::Not))) = self.peek_operator()
        {
            self.advance(1);
            let lowest =
                if operator == Operator::Not { operator.precedence() } else { Operator::SIGN_PRECEDENCE };
            return Ok(Node::Prefix(operator, Box::new(self.expression(lowest)?)));
        }
        match (rest.chars().next(), name_length(rest)) {
            (Some('('), _) => {
                self.advance(1);
                let inner = self.expression(0)?;
                self.expect(")", "expected `)`")?;
                Ok(Node::Brackets(Box::new(inner)))
            }
            (Some('`'), _) => self.quoted('`').map(Node::Name),
            (Some(quote @ ('"' | '\'')), _) => self.quoted(quote).map(Node::Text),
            (Some('0'..='9' | '.'), 0) => match fast_float2::parse_partial(rest) {
                Ok((value, length)) => {
                    self.advance(length);
                    Ok(Node::Number(value))
                }
                Err(_) => malformed(start, "expected a number"),
            },
            (_, 0) => malformed(start, "expected a column, a number or `(`"),
            (_, length) => Ok(match self.advance(length) {
                "." => Node::Dot,
                "TRUE" => Node::Truth(true),
                "FALSE" => Node::Truth(false),
                name if self.accept("(") => Node::Call(name.to_owned(), self.arguments()?),
                name => Node::Name(name.to_owned()),
            }),
        }
    }

    fn quoted(&mut self, quote: char) -> Parsed<String> {
        let mut content = String::new();
        let mut characters = self.rest().char_indices().skip(1);
        while let Some((offset, character)) = characters.next() {
            if character == quote {
                self.advance(offset + 1);
                return Ok(content);
            }
            content.extend(if character == '\\' {
                characters.next().map(|(_, next)| next)
            } else {
                Some(character)
            });
        }
        malformed(self.next_position(), format!("this {quote} is never closed"))
    }

    fn arguments(&mut self) -> Parsed<Vec<Argument>> {
        let mut arguments = Vec::new();
        loop {
            let (name, after) = self.rest().split_at(name_length(self.rest()));
            let after = after.trim_start();
            let named = !name.is_empty() && after.starts_with('=') && !after.starts_with("==");
            if named {
                self.advance(name.len());
                self.advance(1);
            }
            arguments.push(Argument { name: named.then(|| name.to_owned()), value: self.expression(0)? });
            if !self.accept(",") {
                self.expect(")", "expected `)`")?;
                return Ok(arguments);
            }
        }
    }
}
