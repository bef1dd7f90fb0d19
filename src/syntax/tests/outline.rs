//! Writes a tree back as text on one line, with every grouping in brackets.

use crate::syntax::ast::*;

fn join<T>(items: &[T], separator: &str, show: impl Fn(&T) -> String) -> String {
    items.iter().map(show).collect::<Vec<_>>().join(separator)
}

fn clause(word: &str, value: Option<&Expr>) -> String {
    value.map_or(String::new(), |value| format!(" {word} {}", expr(value)))
}

fn field(field: &FieldValue) -> String {
    format!("{}: {}", field.field.text, expr(&field.value))
}

pub fn block(block: &Block) -> String {
    join(&block.statements, "; ", statement)
}

fn statement(statement: &Statement) -> String {
    match &statement.kind {
        StatementKind::Let {
            name,
            annotation,
            value,
        } => {
            let annotation = annotation.as_ref().map(|it| format!(": {}", type_name(it)));
            format!(
                "let {}{} = {}",
                name.text,
                annotation.unwrap_or_default(),
                right_side(value)
            )
        }
        StatementKind::Assign {
            target,
            operator,
            value,
        } => {
            let symbol = operator.map_or("", |operator| operator.kind.symbol());
            format!("{} {symbol}= {}", expr(target), right_side(value))
        }
        StatementKind::If {
            branches,
            otherwise,
        } => {
            let branches = join(branches, " else ", |branch| {
                format!("if {} {{{}}}", expr(&branch.condition), block(&branch.body))
            });
            let otherwise = otherwise
                .as_ref()
                .map(|it| format!(" else {{{}}}", block(it)));
            branches + &otherwise.unwrap_or_default()
        }
        StatementKind::For { head, body } => format!("{} {{{}}}", loop_head(head), block(body)),
        StatementKind::While(it) => {
            format!("while {} {{{}}}", expr(&it.condition), block(&it.body))
        }
        StatementKind::Wait(wait) => {
            let label = wait.label.map(|it| format!(" as {}", it.text));
            format!("<{}{}>", wait.wording, label.unwrap_or_default())
        }
        StatementKind::Break => "<break>".to_owned(),
        StatementKind::Continue => "<continue>".to_owned(),
        StatementKind::Return(None) => "return".to_owned(),
        StatementKind::Return(Some(value)) => format!("return {}", right_side(value)),
        StatementKind::Call(call) => format!("call {}", expr(call)),
        StatementKind::Effect(it) => effect(it),
        StatementKind::Goto(states) => {
            format!("goto [{}]", join(states, ", ", |it| it.text.to_owned()))
        }
        StatementKind::GotoPrevious(_) => "goto previous".to_owned(),
        StatementKind::Cancel(timer) => format!("cancel {}", expr(timer)),
        StatementKind::Listen(message) => format!("listen {}", message.text),
        StatementKind::Unlisten(message) => format!("unlisten {}", message.text),
        StatementKind::Observe(entity) => format!("observe {}", expr(entity)),
        StatementKind::Unobserve(entity) => format!("unobserve {}", expr(entity)),
        StatementKind::Attach {
            component,
            fields,
            to,
        } => {
            let fields = join(fields, ", ", field);
            format!(
                "attach {}({fields}){}",
                component.text,
                clause("to", to.as_deref())
            )
        }
        StatementKind::Detach { component, from } => {
            format!(
                "detach {}{}",
                component.text,
                clause("from", from.as_deref())
            )
        }
        StatementKind::Despawn(entity) => format!("despawn {}", expr(entity)),
        StatementKind::Error => "?".to_owned(),
    }
}

fn right_side(value: &RightSide) -> String {
    match value {
        RightSide::Expr(value) => expr(value),
        RightSide::Effect(value) => effect(value),
    }
}

fn effect(effect: &Effect) -> String {
    match &effect.kind {
        EffectKind::Send(telegram) => {
            let (verb, to) = match &telegram.route {
                Route::Send(to) => ("send", Some(to)),
                Route::Cascade(to) => ("cascade", Some(to)),
                Route::Broadcast => ("broadcast", None),
                Route::Notify => ("notify", None),
            };
            let fields = join(&telegram.fields, ", ", field);
            let clauses = clause("to", to) + &clause("after", telegram.after.as_ref());
            let receipt = telegram.receipt.map_or("", |_| " with receipt");
            format!(
                "{verb} {}({fields}){clauses}{receipt}",
                telegram.message.text
            )
        }
        EffectKind::Schedule(Schedule { call, after, every }) => {
            let clauses = clause("after", after.as_ref()) + &clause("every", every.as_ref());
            format!("schedule {}{clauses}", expr(call))
        }
        EffectKind::Spawn(Spawn {
            prefab,
            fields,
            under,
        }) => {
            let fields = join(fields, ", ", |it| {
                format!(
                    "{}.{}: {}",
                    it.component.text,
                    it.field.text,
                    expr(&it.value)
                )
            });
            format!(
                "spawn {}({fields}){}",
                prefab.text,
                clause("under", under.as_ref())
            )
        }
    }
}

pub fn expr(expression: &Expr) -> String {
    match &expression.kind {
        ExprKind::Int(value) => value.to_string(),
        ExprKind::Float(value) => format!("{value:?}"),
        ExprKind::Duration(text) => format!("<{text}>"),
        ExprKind::Bool(value) => value.to_string(),
        ExprKind::Text(text) => format!("«{text}»"),
        ExprKind::Interpolated(parts) => format!("text({})", join(parts, " ", text_part)),
        ExprKind::List(items) => format!("[{}]", join(items, ", ", expr)),
        ExprKind::Comprehension(it) => {
            let condition = it.condition.as_ref().map(|it| format!(" if {}", expr(it)));
            let condition = condition.unwrap_or_default();
            format!("[{} {}{condition}]", expr(&it.element), loop_head(&it.head))
        }
        ExprKind::NamedEntity(name) => format!("@{}", expr(name)),
        ExprKind::Name(name) => name.text.to_owned(),
        ExprKind::Entity(path) => format!("<@{}>", path.text),
        ExprKind::Postfix { base, steps } => expr(base) + &join(steps, "", step),
        ExprKind::Negate { count, operand } => format!("({}{})", "-".repeat(*count), expr(operand)),
        ExprKind::Not { count, operand } => format!("({}{})", "not ".repeat(*count), expr(operand)),
        ExprKind::Arithmetic { first, rest } => {
            let rest = join(rest, "", |(by, it)| {
                format!(" {} {}", by.kind.symbol(), expr(it))
            });
            format!("({}{rest})", expr(first))
        }
        ExprKind::Compare {
            left,
            comparison,
            right,
            ..
        } => {
            format!("({} {} {})", expr(left), comparison.symbol(), expr(right))
        }
        ExprKind::Has { entity, component } => format!("({} has {})", expr(entity), component.text),
        ExprKind::Is(test) => {
            let entity = clause("of", test.entity.as_ref());
            format!("({}{entity} is {})", test.component.text, test.state.text)
        }
        ExprKind::And(operands) => format!("({})", join(operands, " and ", expr)),
        ExprKind::Or(operands) => format!("({})", join(operands, " or ", expr)),
        ExprKind::If {
            branches,
            otherwise,
        } => {
            let branches = join(branches, "", |branch| {
                format!(
                    "if {} {{{}}} else ",
                    expr(&branch.condition),
                    expr(&branch.body)
                )
            });
            format!("({branches}{{{}}})", expr(otherwise))
        }
        ExprKind::Error => "?".to_owned(),
        keyword => format!("{keyword:?}"),
    }
}

fn loop_head(head: &LoopHead) -> String {
    let source = match &head.source {
        LoopSource::List(list) => expr(list),
        LoopSource::Range { from, until } => format!("{}..{}", expr(from), expr(until)),
    };
    let position = head.position.as_ref().map(|it| format!("{}, ", it.text));
    let position = position.unwrap_or_default();
    format!("for {position}{} in {source}", head.variable.text)
}

fn text_part(part: &TextPart) -> String {
    match part {
        TextPart::Literal(text) => format!("«{text}»"),
        TextPart::Value { value, decimals } => {
            expr(value) + &decimals.map_or(String::new(), |count| format!(":{count}"))
        }
    }
}

fn step(step: &Step) -> String {
    match &step.kind {
        StepKind::Member(name) => format!(".{}", name.text),
        StepKind::Fields(values) => {
            let value = |it: &FieldValue| format!("{}: {}", it.field.text, expr(&it.value));
            format!("({})", join(values, ", ", value))
        }
        StepKind::Index(index) => format!("[{}]", expr(index)),
        StepKind::Call(arguments) => format!("({})", join(arguments, ", ", expr)),
    }
}

pub fn type_name(written: &TypeExpr) -> String {
    match &written.kind {
        TypeKind::Named(name) => name.text.to_owned(),
        TypeKind::List(element) => format!("list<{}>", type_name(element)),
        TypeKind::Map { key, value } => format!("map<{}, {}>", type_name(key), type_name(value)),
        TypeKind::Function {
            parameters,
            returns,
        } => {
            let returns = returns.as_ref().map(|it| format!(" -> {}", type_name(it)));
            format!(
                "fn({}){}",
                join(parameters, ", ", type_name),
                returns.unwrap_or_default()
            )
        }
        TypeKind::Prefab(needs) => {
            format!("prefab<{}>", join(needs, ", ", |it| it.text.to_owned()))
        }
        TypeKind::Error => "?".to_owned(),
    }
}
