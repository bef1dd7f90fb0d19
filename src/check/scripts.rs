//! Where a script may stand, and how its waits join the handlers of its state.

use super::Checker;
use super::charts::{self, Chart};
use super::job::{Context, Role, Trigger};
use crate::diagnostic::Code;
use crate::program::types::{self, Holds};
use crate::program::{
    BlockId, Field, Handler, MessageId, Names, Owner, Program, Reaction, Record, Script, StateId,
    StateKind, Until, Wait,
};
use crate::syntax::ast::WaitKind;
use crate::syntax::parse_script;
use crate::value::RecordId;

pub(super) fn read_script<'a>(checker: &mut Checker<'a>, chart: &Chart<'a>, id: StateId) {
    let Some(written) = chart.states[id.index()].behaviour else {
        return;
    };
    let state = checker.program[chart.component].state(id);
    let name = &state.declared.name;
    let Some(text) = written.script else {
        if let Some(first) = written
            .failed
            .first()
            .filter(|_| !chart.states[id.index()].is_doubtful)
        {
            let message = format!("`failed` can never fire on `{name}`");
            checker
                .problems
                .report(Code::InvalidHandler, first.span, message)
                .help("it fires when the state's `script` has a fault");
        }
        return;
    };
    if state.kind != StateKind::Ordinary || !state.children.is_empty() {
        let message = format!("`{name}` cannot have a `script`");
        checker
            .problems
            .report(Code::InvalidState, text.span, message)
            .help("put the script in a state that has no `type`, and no states inside it");
    }
    let parsed = parse_script(text.as_str().unwrap_or_default(), checker.limits.nesting);
    for wait in parsed.tree.waits() {
        if let (WaitKind::For(name, _), true) = (&wait.kind, wait.is_wanted)
            && let Some(message) = checker.program.names.messages.get(name.text)
        {
            declare_record(&mut checker.program, message);
        }
    }
    let context = Context {
        trigger: Trigger::Script,
        ..chart.context(id)
    };
    let block = checker.queue_text(text, Role::Script, context);
    charts::state_mut(checker, chart, id).script = Some(Script {
        block,
        waits: Vec::new(),
    });
}

/// Gives a message a record with the same fields.
fn declare_record(program: &mut Program, message: MessageId) {
    if program[message].record.is_some() {
        return;
    }
    let (id, mut fields, mut holds) = (
        RecordId::from(program.records.len()),
        Names::default(),
        Holds::default(),
    );
    for original in program[message].fields.ids().collect::<Vec<_>>() {
        let original = &program[original];
        let copy = Field {
            default: original.default.clone(),
            min: original.min.clone(),
            max: original.max.clone(),
            ..Field::new(
                original.declared.clone(),
                Owner::Record(id),
                original.ty.clone(),
            )
        };
        holds = holds.and(types::holds(program, &copy.ty));
        fields.add(&copy.declared.name, program.fields.len().into());
        program.fields.push(copy);
    }
    let declared = program[message].declared.clone();
    program.records.push(Record {
        declared,
        fields,
        holds,
        message: Some(message),
    });
    program.messages[message.index()].record = Some(id);
}

/// Gives each script its waits. Those that need a handler get one, after all that are written.
pub(super) fn add_waits(program: &mut Program, scripts: Vec<(BlockId, Vec<Wait>)>) {
    for (block, waits) in scripts {
        let (component, id) = (
            program[block].component.unwrap_or_default(),
            program[block].state,
        );
        let state = &mut program.components[component.index()].states[id.index()];
        for (position, wait) in waits.iter().enumerate() {
            let handler = Handler {
                span: wait.span,
                guard: wait.guard,
                wait: Some(position),
                ..Handler::default()
            };
            match wait.until {
                Until::Time => {}
                Until::Condition => state.always.push(handler),
                Until::Telegram(message, _) => {
                    match state.on.iter_mut().find(|it| it.message == message) {
                        Some(reaction) => reaction.handlers.push(handler),
                        None => state.on.push(Reaction {
                            message,
                            span: wait.span,
                            handlers: vec![handler],
                        }),
                    }
                }
            }
        }
        state.script = Some(Script { block, waits });
    }
}
