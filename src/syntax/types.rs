//! Types and parameters.

use super::ast::{Comparison, Parameter, TextRange, TypeExpr, TypeKind};
use super::hints::quoted;
use super::parser::{Attempt, Parser};
use super::token::{Bracket, Kind};

const LESS: Kind = Kind::Comparison(Comparison::Less);
const FORMS: &str = "types are written as `int`, `list<T>`, `map<K, T>` or `fn(int) -> bool`";

impl<'a> Parser<'a> {
    pub fn whole_type(&mut self) -> TypeExpr<'a> {
        let parsed = self.whole("the end of the type", Self::type_expression);
        parsed.unwrap_or_else(|_| self.broken_type())
    }

    pub fn whole_parameter(&mut self) -> Option<Parameter<'a>> {
        let name = self.word("a parameter's name").ok()?;
        if self.previous().kind != Kind::Name {
            self.reserved(name, "a parameter");
        }
        let annotation = if self.eat_operator(Kind::Colon) {
            self.whole_type()
        } else {
            self.expected_with("`:` and a type", "a parameter is written as `amount: int`");
            self.broken_type()
        };
        Some(Parameter { name, annotation })
    }

    fn broken_type(&self) -> TypeExpr<'a> {
        TypeExpr {
            kind: TypeKind::Error,
            range: self.whole_range(),
        }
    }

    pub fn type_expression(&mut self) -> Attempt<TypeExpr<'a>> {
        if !self.peek().is_word() {
            return Err(self.expected_with("a type", FORMS));
        }
        let name = self.bump_name();
        let (kind, last) = match (name.text, self.peek()) {
            ("list", LESS) => self.nested(self.lines_matter, Self::list_type)?,
            ("map", LESS) => self.nested(self.lines_matter, Self::map_type)?,
            ("fn", Kind::Open(Bracket::Round)) => self.function_type()?,
            (_, LESS | Kind::Open(Bracket::Round | Bracket::Square)) => {
                let bracket = self.token().range;
                let message = format!(
                    "{} cannot take `{}`",
                    quoted(name.text),
                    self.slice(bracket)
                );
                return Err(self.error(name.range.to(bracket), &message, FORMS));
            }
            _ => (TypeKind::Named(name), name.range),
        };
        let range = name.range.to(last);
        Ok(TypeExpr { kind, range })
    }

    /// This and the rules below also give the place of the last thing that they read.
    fn list_type(&mut self) -> Attempt<(TypeKind<'a>, TextRange)> {
        self.bump_operator();
        let element = Box::new(self.type_expression()?);
        Ok((TypeKind::List(element), self.close_angle()?))
    }

    fn map_type(&mut self) -> Attempt<(TypeKind<'a>, TextRange)> {
        self.bump_operator();
        let key = Box::new(self.type_expression()?);
        if !self.eat_operator(Kind::Comma) {
            return Err(self.expected_with("`,`", "a map has two types: `map<string, int>`"));
        }
        let value = Box::new(self.type_expression()?);
        Ok((TypeKind::Map { key, value }, self.close_angle()?))
    }

    fn function_type(&mut self) -> Attempt<(TypeKind<'a>, TextRange)> {
        let parameters = self.list(Bracket::Round, |parser| {
            if parser.ahead(1).kind == Kind::Colon {
                let help = "a `fn` type lists only the types: `fn(int, string)`";
                return Err(parser.expected_with("a type", help));
            }
            parser.type_expression()
        })?;
        let mut last = self.previous().range;
        let mut returns = None;
        if self.eat_operator(Kind::Arrow) {
            let result = self.nested(self.lines_matter, Self::type_expression)?;
            last = result.range;
            returns = Some(Box::new(result));
        }
        Ok((
            TypeKind::Function {
                parameters,
                returns,
            },
            last,
        ))
    }

    fn close_angle(&mut self) -> Attempt<TextRange> {
        match self.peek() {
            Kind::Comparison(Comparison::Greater) => Ok(self.bump()),
            // In `let a: list<int>= []`, the `=` is left for the statement.
            Kind::Comparison(Comparison::GreaterOrEqual) => {
                let token = &mut self.tokens[self.position];
                token.kind = Kind::Assign(None);
                token.range.start += 1;
                Ok(TextRange::new(token.range.start - 1, token.range.start))
            }
            _ => Err(self.expected_with("`>`", FORMS)),
        }
    }
}
