//! Handlers and their targets.

use super::charts::{self, Chart};
use super::job::{Context, Job, Role, Trigger};
use super::targets::check_targets;
use super::{Checker, initial, is_set};
use crate::diagnostic::Code;
use crate::model::{self, Entry, Form, Handlers, Spanned, Table, Text};
use crate::program::{Handler, MessageId, Owner, Reaction, StateId, StateTimer, Target};
use crate::value::Type;

type WrittenHandler = Spanned<Form<model::Handler>>;

fn handlers_of(entry: &Entry<Handlers>) -> &[WrittenHandler] {
    entry.value.get().map_or(&[], |list| list)
}

pub(super) fn read_state_handlers<'a>(checker: &mut Checker<'a>, chart: &Chart<'a>, id: StateId) {
    let Some(written) = chart.states[id.index()].behaviour else {
        return;
    };
    let context = chart.context(id);
    let on = read_reactions(checker, chart, written.on, id, Trigger::Telegram);
    let on_receipt = read_reactions(checker, chart, written.on_receipt, id, Trigger::Telegram);
    let after = written.after.iter().map(|entry| (entry, Role::Delay));
    let every = written.every.iter().map(|entry| (entry, Role::Period));
    let timers = after
        .chain(every)
        .map(|(entry, role)| read_timer(checker, chart, entry, role, context))
        .collect();
    let always = read_handlers(checker, chart, written.always, Role::AlwaysGuard, context);
    let done = read_handlers(checker, chart, written.done, Role::Guard, context);
    let failed = read_handlers(checker, chart, written.failed, Role::Guard, context);
    for handler in written.always {
        check_always_has_target(checker, chart, handler);
    }

    let state = charts::state_mut(checker, chart, id);
    state.on = on;
    state.on_receipt = on_receipt;
    state.timers = timers;
    state.always = always;
    state.done = done;
    state.failed = failed;
}

pub(super) fn read_providers<'a>(
    checker: &mut Checker<'a>,
    chart: &Chart<'a>,
    written: &'a Table<Handlers>,
) {
    let provides = read_reactions(checker, chart, written, StateId::ROOT, |_| {
        Trigger::Greeting
    });
    checker.program.components[chart.component.index()].provides = provides;
}

fn read_reactions<'a>(
    checker: &mut Checker<'a>,
    chart: &Chart<'a>,
    written: &'a Table<Handlers>,
    state: StateId,
    trigger: fn(Option<MessageId>) -> Trigger,
) -> Vec<Reaction> {
    let mut reactions = Vec::with_capacity(written.len());
    for entry in written {
        let lookup = checker.find_message(&entry.name, entry.span);
        let has_lost_fields = |&id: &MessageId| {
            checker
                .doubts
                .lost_fields(&checker.program, Owner::Message(id))
        };
        let known = lookup.exact().filter(|id| !has_lost_fields(id));
        let context = Context {
            trigger: trigger(known),
            ..chart.context(state)
        };
        let handlers = read_handlers(checker, chart, handlers_of(entry), Role::Guard, context);
        reactions.extend(lookup.or_guess().map(|message| Reaction {
            message,
            span: entry.span,
            handlers,
        }));
    }
    reactions
}

fn read_timer<'a>(
    checker: &mut Checker<'a>,
    chart: &Chart<'a>,
    entry: &'a Entry<Handlers>,
    role: Role,
    context: Context,
) -> StateTimer {
    let repeats = role == Role::Period;
    let delay = checker.queue(Job {
        text: Some(&entry.name),
        span: entry.span,
        role,
        context,
    });
    StateTimer {
        key: entry.name.clone(),
        span: entry.span,
        repeats,
        delay,
        handlers: read_handlers(checker, chart, handlers_of(entry), Role::Guard, context),
    }
}

fn read_handlers<'a>(
    checker: &mut Checker<'a>,
    chart: &Chart<'a>,
    list: &'a [WrittenHandler],
    guard_role: Role,
    context: Context,
) -> Vec<Handler> {
    check_scores(checker, list, &guard_role);
    let read = |written| read_handler(checker, chart, written, guard_role.clone(), context);
    list.iter().map(read).collect()
}

fn check_scores(checker: &mut Checker, list: &[WrittenHandler], guard_role: &Role) {
    let Some(first) = list.iter().find_map(|it| it.get()?.score.as_ref()) else {
        return;
    };
    if *guard_role == Role::AlwaysGuard {
        checker
            .problems
            .report(
                Code::InvalidHandler,
                first.span,
                "a handler under `always` cannot have a `score`",
            )
            .help("choose now and then, as under `every.250ms`");
        return;
    }
    let has_none =
        |it: &&WrittenHandler| !it.has_unknown_key && it.get().is_some_and(|it| it.score.is_none());
    for written in list.iter().filter(has_none) {
        checker
            .problems
            .report(
                Code::InvalidHandler,
                written.span,
                "this handler needs a `score`",
            )
            .related(first.span, "another in its list has one")
            .help("for one that is taken when no other holds, give it the lowest score");
    }
}

fn read_handler<'a>(
    checker: &mut Checker<'a>,
    chart: &Chart<'a>,
    written: &'a WrittenHandler,
    guard_role: Role,
    context: Context,
) -> Handler {
    let mut handler = Handler {
        span: written.span,
        ..Handler::default()
    };
    let Some(form) = written.get() else {
        return handler;
    };
    if form.guard.is_some() || written.has_unknown_key {
        // The key that was lost may have been `if`.
        let guard = form.guard.as_ref();
        handler.guard = Some(checker.queue(Job {
            text: guard.and_then(Text::as_str),
            span: guard.map_or(written.span, |text| text.span),
            role: guard_role,
            context,
        }));
    }
    let score = form.score.as_ref();
    handler.score = score.map(|it| checker.queue_amount(it, &Type::Float, Role::Score, context));
    let role = if form.is_short {
        Role::BareHandler
    } else {
        Role::Actions
    };
    let actions = form.actions.as_ref();
    handler.actions = actions.map(|text| checker.queue_text(text, role, context));
    handler.target = read_target(checker, chart, &form.to, context);
    handler.reenter = is_set(&form.reenter);
    handler.consume = is_set(&form.consume);
    handler
}

fn read_target(
    checker: &mut Checker,
    chart: &Chart,
    list: &[Text],
    context: Context,
) -> Option<Target> {
    let first = list.first()?;
    if context.trigger == Trigger::Greeting {
        checker
            .problems
            .report(
                Code::InvalidHandler,
                first.span,
                "a provider cannot have `to`",
            )
            .help("use `goto` in its `do` to change state");
        return None;
    }
    if let Some(previous) = list.iter().find(|text| text.as_str() == Some("previous")) {
        if list.len() > 1 {
            let message = "`previous` cannot be one of several targets";
            checker
                .problems
                .report(Code::InvalidTarget, previous.span, message);
        }
        return Some(Target::Previous);
    }
    let targets = initial::find_states(checker, chart, list)?;
    check_targets(
        &checker.program[chart.component],
        &targets,
        checker.problems,
    )
    .then(|| Target::States(targets.into_iter().map(|(id, _)| id).collect()))
}

fn check_always_has_target(checker: &mut Checker, chart: &Chart, written: &WrittenHandler) {
    let Some(form) = written.get() else { return };
    let bare = form.actions.as_ref().filter(|_| form.is_short);
    // The actions' own check explains a state's name that stands alone.
    let states = &checker.program[chart.component].state_names;
    let is_state = bare.and_then(|text| states.get(text.as_str()?.trim()));
    if form.to.is_empty() && !written.has_unknown_key && is_state.is_none() {
        checker
            .problems
            .report(Code::InvalidHandler, written.span, "`always` needs `to`")
            .help("for actions that run each frame, use `update`");
    }
}
