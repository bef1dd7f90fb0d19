//! The statements that start with a verb.

use super::ast::{
    ComponentValue, Effect, EffectKind, Expr, FieldValue, RightSide, Route, Schedule, Spawn,
    StatementKind, Telegram, TextRange,
};
use super::expressions::is_call;
use super::parser::{Attempt, Parser, Reported};
use super::token::{Bracket, Kind};
use super::words::Verb;

const MESSAGE: &str = "a message's name";
const COMPONENT: &str = "a component's name";
const STATE: &str = "a state's name";
const FIELD: &str = "a field's name";
const CLAUSE_ORDER: &str = "the order is `to`, `after`, `with receipt`";

fn can_give_value(verb: Verb) -> bool {
    use Verb::{Broadcast, Cascade, Notify, Schedule, Send, Spawn};
    matches!(verb, Send | Broadcast | Notify | Cascade | Schedule | Spawn)
}

impl<'a> Parser<'a> {
    /// The verb that is next, unless a `(` directly after it makes it a call.
    pub fn verb(&self) -> Option<Verb> {
        match self.peek() {
            Kind::Verb(verb) if !self.text[self.token().range.end..].starts_with('(') => Some(verb),
            _ => None,
        }
    }

    pub fn misplaced_verb(&mut self) -> Reported {
        let token = self.token();
        let word = self.slice(token.range);
        if self.position > 0 && token.starts_line && self.lines_matter {
            return self.expected("a value");
        }
        if self.verb().is_some_and(can_give_value) {
            let message = format!(
                "`{word}` stands only as a statement, or as the whole right side of `let`, `=` or `return`"
            );
            let help = format!("give it a statement of its own first: `let x = {word} ...`");
            return self.error(token.range, &message, &help);
        }
        let message = format!("`{word}` is a statement, and gives no value");
        self.record(token.range, message, None)
    }

    pub fn verb_statement(&mut self, verb: Verb) -> Attempt<StatementKind<'a>> {
        self.bump();
        match verb {
            Verb::Goto => self.goto(),
            Verb::Cancel => self.expression().map(StatementKind::Cancel),
            Verb::Listen => self.word(MESSAGE).map(StatementKind::Listen),
            Verb::Unlisten => self.word(MESSAGE).map(StatementKind::Unlisten),
            Verb::Observe => self.expression().map(StatementKind::Observe),
            Verb::Unobserve => self.expression().map(StatementKind::Unobserve),
            Verb::Despawn => self.expression().map(StatementKind::Despawn),
            Verb::Attach => self.attach(),
            Verb::Detach => self.detach(),
            _ => self.effect(verb).map(StatementKind::Effect),
        }
    }

    pub fn right_side(&mut self) -> Attempt<RightSide<'a>> {
        let Some(verb) = self.verb().filter(|verb| can_give_value(*verb)) else {
            return self.expression().map(RightSide::Expr);
        };
        let keyword = self.bump();
        let effect = self.effect(verb)?;
        if matches!(&effect.kind, EffectKind::Send(telegram) if telegram.after.is_none()) {
            let message = format!("`{}` gives no value without `after`", self.slice(keyword));
            return Err(self.error(keyword, &message, "only a delayed telegram has a timer"));
        }
        Ok(RightSide::Effect(effect))
    }

    /// Reads what follows a verb that can give a value.
    fn effect(&mut self, verb: Verb) -> Attempt<Box<Effect<'a>>> {
        let start = self.position - 1;
        let kind = match verb {
            Verb::Schedule => self.schedule().map(EffectKind::Schedule),
            Verb::Spawn => self.spawn().map(EffectKind::Spawn),
            _ => self.telegram(verb).map(EffectKind::Send),
        }?;
        let range = self.range_from(start);
        Ok(Box::new(Effect { kind, range }))
    }

    /// The expression after a free word such as `after`, if that word is next.
    fn clause(&mut self, word: &str) -> Attempt<Option<Expr<'a>>> {
        self.eat_word(word).then(|| self.expression()).transpose()
    }

    fn refuse_word(&mut self, word: &str, message: &str, help: &str) -> Attempt<()> {
        if self.at_word(word) {
            return Err(self.error(self.token().range, message, help));
        }
        Ok(())
    }

    fn goto(&mut self) -> Attempt<StatementKind<'a>> {
        if self.at_word("previous") {
            return Ok(StatementKind::GotoPrevious(self.bump()));
        }
        if self.peek() != Kind::Open(Bracket::Square) {
            return Ok(StatementKind::Goto(vec![self.word(STATE)?]));
        }
        let start = self.position;
        let states = self.list(Bracket::Square, |parser| {
            let message = "`previous` cannot stand in a list";
            parser.refuse_word("previous", message, "write `goto previous`")?;
            parser.word(STATE)
        })?;
        if states.is_empty() {
            let help = "write `goto state` or `goto [a, b]`";
            return Err(self.error(self.range_from(start), "this list names no state", help));
        }
        Ok(StatementKind::Goto(states))
    }

    fn attach(&mut self) -> Attempt<StatementKind<'a>> {
        Ok(StatementKind::Attach {
            component: self.word(COMPONENT)?,
            fields: self.values(Self::field_value)?,
            to: self.clause("to")?.map(Box::new),
        })
    }

    fn detach(&mut self) -> Attempt<StatementKind<'a>> {
        Ok(StatementKind::Detach {
            component: self.word(COMPONENT)?,
            from: self.clause("from")?.map(Box::new),
        })
    }

    fn spawn(&mut self) -> Attempt<Spawn<'a>> {
        Ok(Spawn {
            prefab: self.word("a prefab's name")?,
            fields: self.values(Self::component_value)?,
            under: self.clause("under")?,
        })
    }

    fn schedule(&mut self) -> Attempt<Schedule<'a>> {
        let help = "write `schedule heal(5) after 1s` or `schedule tick() every 1s`";
        if self.verb().is_some() {
            let help = "only a call can be scheduled; a telegram takes `after` by itself";
            return Err(self.expected_with("a call", help));
        }
        let call = self.postfix()?;
        if !is_call(&call) {
            return Err(self.error(
                call.range,
                "`schedule` needs a call, with its brackets",
                help,
            ));
        }
        let after = self.clause("after")?;
        let every = self.clause("every")?;
        if after.is_none() {
            if every.is_none() {
                return Err(self.expected_with("`after` or `every`", help));
            }
            let help = "write `after 1s every 5s`";
            self.refuse_word("after", "`after` comes before `every`", help)?;
        }
        Ok(Schedule { call, after, every })
    }

    fn telegram(&mut self, verb: Verb) -> Attempt<Telegram<'a>> {
        let message = self.word(MESSAGE)?;
        let fields = self.values(Self::field_value)?;
        let route = self.route(verb)?;
        let after = self.clause("after")?;
        let receipt = self.receipt()?;
        if after.is_none() {
            self.refuse_word("after", "`after` comes before `with receipt`", CLAUSE_ORDER)?;
        }
        let help = "send it from a method, and `schedule` that with `every`";
        self.refuse_word("every", "a telegram cannot repeat", help)?;
        Ok(Telegram {
            message,
            fields,
            route,
            after,
            receipt,
        })
    }

    fn route(&mut self, verb: Verb) -> Attempt<Route<'a>> {
        let (route, message) = match verb {
            Verb::Broadcast => (Route::Broadcast, "`broadcast` takes no `to`"),
            Verb::Notify => (Route::Notify, "`notify` takes no `to`"),
            Verb::Cascade => return self.recipient().map(Route::Cascade),
            _ => return self.recipient().map(Route::Send),
        };
        self.refuse_word("to", message, "to reach one entity, use `send`")?;
        Ok(route)
    }

    fn recipient(&mut self) -> Attempt<Expr<'a>> {
        if self.eat_word("to") {
            return self.expression();
        }
        let help = if self.at_word("after") || self.at_word("with") {
            CLAUSE_ORDER
        } else {
            "name the recipient, as in `to self`, or use `broadcast` to reach every listener"
        };
        Err(self.expected_with("`to`", help))
    }

    fn receipt(&mut self) -> Attempt<Option<TextRange>> {
        let start = self.position;
        if !self.eat_word("with") {
            return Ok(None);
        }
        if !self.eat_word("receipt") {
            return Err(self.expected("`receipt`"));
        }
        Ok(Some(self.range_from(start)))
    }

    /// Values in round brackets, which may be left out.
    fn values<T>(&mut self, value: fn(&mut Self) -> Attempt<T>) -> Attempt<Vec<T>> {
        match self.peek() {
            Kind::Open(Bracket::Round) => self.list(Bracket::Round, value),
            _ => Ok(Vec::new()),
        }
    }

    fn field_value(&mut self) -> Attempt<FieldValue<'a>> {
        let help = "give each value with its field, as in `(level: 2)`";
        if !self.peek().is_word() {
            return Err(self.expected_with(FIELD, help));
        }
        let field = self.bump_name();
        if !self.eat_operator(Kind::Colon) {
            return Err(self.expected_with("`:`", help));
        }
        let value = self.expression()?;
        Ok(FieldValue { field, value })
    }

    fn component_value(&mut self) -> Attempt<ComponentValue<'a>> {
        if !self.peek().is_word() || self.ahead(1).kind != Kind::Dot {
            let help = "give each value with its component and field, as in `(health.hp: 5)`";
            return Err(self.expected_with("`component.field`", help));
        }
        let component = self.bump_name();
        self.bump_operator();
        let FieldValue { field, value } = self.field_value()?;
        Ok(ComponentValue {
            component,
            field,
            value,
        })
    }
}
