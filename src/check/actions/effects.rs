//! What each block does, itself or through what it calls, and whether it may.

use std::collections::VecDeque;

use crate::check::job::{Job, Role};
use crate::diagnostic::{Code, Problems, Span};
use crate::program::{FieldId, Program};
use crate::value::FunctionId;

/// Something that a block does besides working out a value.
#[derive(Clone, Copy, Debug)]
pub(super) struct Effect {
    pub kind: EffectKind,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum EffectKind {
    /// A verb or a built-in that changes the world.
    Acts(&'static str),
    /// `own` is for the block's own component on this entity.
    Writes {
        field: FieldId,
        own: bool,
    },
    Calls {
        function: FunctionId,
        own: bool,
    },
    CallsValue,
    /// Being a host function that is not `pure`.
    Hosted,
    Prints,
    Draws,
    /// It depends on the running world, in a way that these words tell.
    Reads(&'static str),
    /// The same, and not only on the fields of its own component and of those that it requires.
    LooksOutside(&'static str),
}

/// A kind of effect that some blocks may not have.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Ban {
    Changing,
    /// Changing anything but its own component's fields on this entity.
    ChangingOthers,
    Printing,
    Drawing,
    Reading,
    LookingOutside,
}

impl Ban {
    /// `ChangingOthers` is worked out from `Changing`, and so comes after it.
    const ALL: [Ban; 6] = [
        Ban::Changing,
        Ban::ChangingOthers,
        Ban::Printing,
        Ban::Drawing,
        Ban::Reading,
        Ban::LookingOutside,
    ];

    fn is_change(self) -> bool {
        matches!(self, Ban::Changing | Ban::ChangingOthers)
    }

    /// Whether it forbids an effect outright, whatever any function does.
    fn forbids(self, kind: EffectKind) -> bool {
        match kind {
            EffectKind::Writes { own: true, .. } => self == Ban::Changing,
            EffectKind::Writes { .. }
            | EffectKind::Acts(_)
            | EffectKind::CallsValue
            | EffectKind::Hosted => self.is_change(),
            EffectKind::Prints => self == Ban::Printing,
            EffectKind::Draws => self == Ban::Drawing,
            EffectKind::Reads(_) => self == Ban::Reading,
            EffectKind::LooksOutside(_) => self == Ban::LookingOutside,
            EffectKind::Calls { .. } => false,
        }
    }

    /// What it asks of a function that is called.
    fn for_callee(self, own: bool) -> Ban {
        match self {
            Ban::ChangingOthers if !own => Ban::Changing,
            same => same,
        }
    }

    fn deed(self) -> &'static str {
        match self {
            Ban::Changing => "change the world",
            Ban::ChangingOthers => "change anything but its own fields",
            Ban::Printing => "print",
            Ban::Drawing => "draw random numbers",
            Ban::Reading => "depend on the running world",
            Ban::LookingOutside => "depend on more than constants and its entity's fields",
        }
    }
}

/// What is asked of one kind of block.
struct Rules {
    subject: &'static str,
    bans: &'static [Ban],
    help: &'static str,
}

const GUARD_HELP: &str = "a guard only asks: move this to the handler's `do`";
const DRAWING_HELP: &str = "the result would depend on how often the guard is asked: \
    use `every` with a period, such as `every.1s`, in place of `always`";

fn rules(program: &Program, role: &Role) -> Option<Rules> {
    let (subject, bans, help): (_, &[Ban], _) = match *role {
        Role::Guard => ("a guard", &[Ban::Changing, Ban::Printing], GUARD_HELP),
        Role::AlwaysGuard => (
            "an `always` guard",
            &[Ban::Changing, Ban::Printing, Ban::Drawing],
            GUARD_HELP,
        ),
        Role::Until => (
            "the condition of a `wait until`",
            &[Ban::Changing, Ban::Printing, Ban::Drawing],
            "it is asked again and again: do this before the `wait`, or in a loop with `wait 1s`",
        ),
        Role::Score => ("a score", &[Ban::Changing, Ban::Printing], GUARD_HELP),
        Role::Derived(_) => (
            "a formula or a modifier",
            &[
                Ban::Changing,
                Ban::Printing,
                Ban::Drawing,
                Ban::LookingOutside,
            ],
            "it can read its own component and those that it requires: have an action keep the rest in a field",
        ),
        Role::Delay | Role::Period | Role::Lasts => (
            "a timer's duration",
            &[Ban::Changing],
            "do this in `enter`, and keep the duration in a field",
        ),
        Role::OnCreate => (
            "`on_create`",
            &[Ban::ChangingOthers],
            "move this to `on_attach`",
        ),
        Role::Expect => (
            "an `expect`",
            &[Ban::Changing],
            "move this to a `do` step before it",
        ),
        Role::Awaited => (
            "an `until`",
            &[Ban::Changing, Ban::Printing, Ban::Drawing],
            "it is asked after every frame: move this to a `do` step before it",
        ),
        Role::Sought => (
            "a `goal` or a `never`",
            &[Ban::Changing, Ban::Printing, Ban::Drawing],
            "it is asked after every frame and move: do this in a move",
        ),
        Role::Asked { may_draw: true, .. } => (
            "an expression for `:eval`",
            &[Ban::Changing],
            "use `:do`, with `print` to see a value",
        ),
        Role::Asked { .. } => (
            "an expression that watches a run",
            &[Ban::Changing, Ban::Drawing],
            "the run would not be the one that its seed replays: keep the value in a global",
        ),
        Role::Body(function) if is_pure_host(program, function) => (
            "a `pure` function",
            &[Ban::Changing],
            "remove `pure = true`, or this statement",
        ),
        Role::Value(_) | Role::Default(_) => (
            "a value in the files",
            &[Ban::Changing, Ban::Printing, Ban::Drawing, Ban::Reading],
            "it is worked out once, as the world loads, from constants, tables and functions",
        ),
        Role::Body(_)
        | Role::Actions
        | Role::Excerpt(_)
        | Role::BareHandler
        | Role::Script
        | Role::Literal(..) => {
            return None;
        }
    };
    Some(Rules {
        subject,
        bans,
        help,
    })
}

fn is_pure_host(program: &Program, function: FunctionId) -> bool {
    program[function].host && program[function].pure
}

/// Reports each effect that its block may not have. Gives whether each block changes the world.
pub(super) fn check(
    program: &Program,
    jobs: &[Job],
    effects: &[Vec<Effect>],
    conditions: &[(Role, Vec<Effect>)],
    problems: &mut Problems,
) -> Vec<bool> {
    let analysis = Analysis::new(program, jobs, effects);
    let conditions = conditions.iter().map(|(role, effects)| (role, effects));
    for (role, effects) in jobs
        .iter()
        .map(|job| &job.role)
        .zip(effects)
        .chain(conditions)
    {
        if let Some(rules) = rules(program, role) {
            for &effect in effects {
                analysis.judge(effect, &rules, problems);
            }
        }
    }
    let changes = &analysis.causes[Ban::Changing as usize];
    changes.iter().map(Option::is_some).collect()
}

struct Analysis<'p> {
    program: &'p Program,
    /// For each ban and each block, the nearest effect by which the block would break it.
    causes: [Vec<Option<Effect>>; Ban::ALL.len()],
}

impl<'p> Analysis<'p> {
    fn new(program: &'p Program, jobs: &[Job], effects: &[Vec<Effect>]) -> Self {
        let mut callers = vec![Vec::new(); jobs.len()];
        for (caller, effects) in effects.iter().enumerate() {
            for effect in effects {
                if let EffectKind::Calls { function, own } = effect.kind
                    && let Some(callers) = callers.get_mut(program[function].body.index())
                {
                    callers.push((caller, own));
                }
            }
        }
        // What a test's stand-in does, its function may do.
        for &(function, stand_in) in program.tests.iter().flat_map(|test| &test.stand_ins) {
            if let Some(callers) = callers.get_mut(stand_in.index()) {
                callers.push((program[function].body.index(), true));
            }
        }
        let mut analysis = Analysis {
            program,
            causes: Default::default(),
        };
        for ban in Ban::ALL {
            analysis.causes[ban as usize] = analysis.spread(ban, jobs, effects, &callers);
        }
        analysis
    }

    /// Finds the blocks that break a ban themselves, then walks back through their callers.
    fn spread(
        &self,
        ban: Ban,
        jobs: &[Job],
        effects: &[Vec<Effect>],
        callers: &[Vec<(usize, bool)>],
    ) -> Vec<Option<Effect>> {
        // A `pure` function is taken at its word, so that a lie is reported once, where it is told.
        let is_trusted = |block: usize| {
            let is_pure =
                matches!(jobs[block].role, Role::Body(id) if is_pure_host(self.program, id));
            is_pure && ban.is_change()
        };
        let own_cause = |(block, effects): (usize, &Vec<Effect>)| {
            let cause = effects.iter().find_map(|&effect| self.cause(ban, effect));
            cause.filter(|_| !is_trusted(block))
        };
        let mut causes: Vec<Option<Effect>> = effects.iter().enumerate().map(own_cause).collect();
        let mut waiting: VecDeque<usize> = (0..causes.len()).collect();
        waiting.retain(|&block| causes[block].is_some());
        while let Some(callee) = waiting.pop_front() {
            for &(caller, own) in &callers[callee] {
                if causes[caller].is_none() && ban.for_callee(own) == ban && !is_trusted(caller) {
                    causes[caller] = causes[callee];
                    waiting.push_back(caller);
                }
            }
        }
        causes
    }

    /// The effect itself, or the one that it leads to, if that breaks the ban.
    fn cause(&self, ban: Ban, effect: Effect) -> Option<Effect> {
        match effect.kind {
            EffectKind::Calls { function, own } => {
                let causes = &self.causes[ban.for_callee(own) as usize];
                *causes.get(self.program[function].body.index())?
            }
            kind => ban.forbids(kind).then_some(effect),
        }
    }

    fn judge(&self, effect: Effect, rules: &Rules, problems: &mut Problems) {
        let broken = |&ban: &Ban| Some((ban, self.cause(ban, effect)?));
        let Some((ban, cause)) = rules.bans.iter().find_map(broken) else {
            return;
        };
        let deed = match cause.kind {
            EffectKind::CallsValue => "call a `fn` value",
            _ => ban.deed(),
        };
        let rule = format!("{} may not {deed}", rules.subject);
        let problem = problems.report(Code::SideEffect, effect.span, "");
        problem.message = match effect.kind {
            EffectKind::Calls { function, .. } => {
                problem.related(cause.span, format!("this {}", self.describe(cause.kind)));
                let name = self.program.function_name(function);
                format!("{rule}, but `{name}` does")
            }
            EffectKind::Acts(_)
            | EffectKind::Writes { .. }
            | EffectKind::Reads(_)
            | EffectKind::LooksOutside(_) => {
                format!("{rule}, but this {}", self.describe(effect.kind))
            }
            EffectKind::Draws => {
                let call = self.program.sources.text(effect.span);
                let name = call.split_once('(').map_or(call, |(name, _)| name);
                format!("{rule}, but `{}` does", name.trim())
            }
            _ => rule,
        };
        problem.help(match (ban, cause.kind) {
            _ if matches!(rules.bans.last(), Some(Ban::Reading | Ban::LookingOutside)) => {
                rules.help
            }
            (Ban::Drawing, _) if rules.help == GUARD_HELP => DRAWING_HELP,
            (_, EffectKind::Hosted) => "give the host function `pure = true` if it changes nothing",
            _ => rules.help,
        });
    }

    fn describe(&self, kind: EffectKind) -> String {
        match kind {
            EffectKind::Acts(verb) => format!("uses `{verb}`"),
            EffectKind::Writes { field, .. } => {
                format!("writes to `{}`", self.program[field].declared.name)
            }
            EffectKind::Calls { function, .. } => {
                format!("calls `{}`", self.program.function_name(function))
            }
            EffectKind::CallsValue => "calls a `fn` value".to_owned(),
            EffectKind::Hosted => "is a host function that is not `pure`".to_owned(),
            EffectKind::Prints => "prints".to_owned(),
            EffectKind::Reads(what) | EffectKind::LooksOutside(what) => what.to_owned(),
            EffectKind::Draws => "draws a random number".to_owned(),
        }
    }
}
