//! Turning blocks into nodes, by following every path through them at once.

use std::collections::BTreeMap;

use super::graph::{ALWAYS, Graph, NEVER};
use super::{Kernel, NO_ROW, Node, NodeId, Obstacle};
use crate::diagnostic::Span;
use crate::program::{Binary, Block, BlockId, Column, ComponentId, Op, Program, Reg, StateId, Var};
use crate::run::Layout;

/// Ops that one kernel may cover, calls included.
const MOST_OPS: usize = 2_000;

/// Some lanes, and what their registers and their own entity's columns hold.
#[derive(Clone)]
pub(super) struct Path {
    pub mask: NodeId,
    pub registers: BTreeMap<Reg, NodeId>,
    pub written: BTreeMap<Column, NodeId>,
}

impl Path {
    pub fn of_all_lanes() -> Path {
        Path {
            mask: ALWAYS,
            registers: BTreeMap::new(),
            written: BTreeMap::new(),
        }
    }

    pub fn narrowed(&self, mask: NodeId) -> Option<Path> {
        (mask != NEVER).then(|| Path {
            mask,
            ..self.clone()
        })
    }
}

/// What an op cannot be made into nodes for.
pub(super) type Attempt<T = ()> = Result<T, &'static str>;

pub(super) struct Builder<'a> {
    pub program: &'a Program,
    pub layout: &'a Layout,
    pub graph: Graph,
    pub kernel: Kernel,
    pub obstacles: Vec<Obstacle>,
    /// The lane's own entity, and the `self` of the block being followed.
    pub own: NodeId,
    pub this: NodeId,
    pub calls: Vec<BlockId>,
    ops: usize,
}

impl<'a> Builder<'a> {
    pub fn new(program: &'a Program, layout: &'a Layout, component: ComponentId) -> Builder<'a> {
        let mut graph = Graph::new();
        let own = graph.add(Node::Entity);
        let kernel = Kernel {
            component,
            ..Kernel::default()
        };
        Builder {
            program,
            layout,
            graph,
            kernel,
            obstacles: Vec::new(),
            own,
            this: own,
            calls: Vec::new(),
            ops: 0,
        }
    }

    /// Sends the lanes of a mask to the scalar machine.
    pub fn bail(&mut self, mask: NodeId, span: Span, what: &'static str) {
        if mask != NEVER {
            self.graph.add(Node::Bail { mask });
            self.obstacles.push(Obstacle {
                span,
                what,
                is_certain: mask == ALWAYS,
            });
        }
    }

    pub fn merge(&mut self, a: Option<Path>, b: Option<Path>) -> Option<Path> {
        let (mut joined, other) = match (a, b) {
            (Some(a), Some(b)) => (a, b),
            (a, b) => return a.or(b),
        };
        for (register, yes) in other.registers {
            let no = joined.registers.entry(register).or_insert(yes);
            *no = self.graph.select(other.mask, yes, *no);
        }
        let columns: Vec<Column> = joined
            .written
            .keys()
            .chain(other.written.keys())
            .copied()
            .collect();
        let earlier = joined.written.clone();
        for column in columns {
            let [yes, no] = [&other.written, &earlier].map(|side| side.get(&column).copied());
            let old = self.stored(column);
            joined.written.insert(
                column,
                self.graph
                    .select(other.mask, yes.unwrap_or(old), no.unwrap_or(old)),
            );
        }
        joined.mask = self.graph.or(joined.mask, other.mask);
        Some(joined)
    }

    /// Follows a block, and gives the lanes that reach its end.
    pub fn follow(&mut self, id: BlockId, path: Path) -> Option<Path> {
        let block = &self.program[id];
        let mut waiting = BTreeMap::from([(0, path)]);
        while let Some((at, mut path)) = waiting.pop_first() {
            let Some(op) = block.ops.get(at) else {
                return Some(path);
            };
            let mut onward = [(at + 1, None), (block.ops.len(), None)];
            self.ops += 1;
            match *op {
                _ if self.ops > MOST_OPS => self.bail(path.mask, block.spans[at], "is too long"),
                Op::Return => onward[1].1 = Some(path),
                Op::Jump { target } => onward[0] = (target as usize, Some(path)),
                Op::Branch {
                    condition,
                    when,
                    target,
                } => {
                    let condition = self.get(&path, condition);
                    let yes = path.narrowed(self.graph.and(path.mask, condition));
                    let no = path.narrowed(self.graph.and_not(path.mask, condition));
                    let (taken, passed) = if when { (yes, no) } else { (no, yes) };
                    onward = [(at + 1, passed), (target as usize, taken)];
                }
                _ => match self.op(op, block, block.spans[at], &mut path) {
                    Ok(()) => onward[0].1 = Some(path).filter(|path| path.mask != NEVER),
                    Err(what) => self.bail(path.mask, block.spans[at], what),
                },
            }
            for (target, path) in onward {
                let earlier = waiting.remove(&target);
                waiting.extend(self.merge(earlier, path).map(|path| (target, path)));
            }
        }
        None
    }

    /// Follows a guard, and gives the lanes in which it holds and those in which it does not.
    pub fn ask(&mut self, guard: Option<BlockId>, path: Path) -> [Option<Path>; 2] {
        let Some(guard) = guard else {
            return [Some(path), None];
        };
        let (Some(path), Some(Var::Words(result, _))) =
            (self.follow(guard, path), self.program[guard].result)
        else {
            return [None, None];
        };
        let holds = self.get(&path, result);
        let masks = [
            self.graph.and(path.mask, holds),
            self.graph.and_not(path.mask, holds),
        ];
        masks.map(|mask| path.narrowed(mask))
    }

    pub fn get(&mut self, path: &Path, register: Reg) -> NodeId {
        match (register, path.registers.get(&register)) {
            (Reg::SELF, _) => self.this,
            (Reg::FRAME | Reg::TIME, _) => self.graph.add(Node::Register(register)),
            (_, Some(&known)) => known,
            (_, None) => self
                .graph
                .constant(self.program.code.words[register.index()]),
        }
    }

    fn owner(&self, column: Column) -> ComponentId {
        self.layout.columns[column.index()].component
    }

    /// The own entity's row in a component, unless that is the kernel's.
    pub fn own_row(&mut self, component: ComponentId) -> Option<NodeId> {
        let row = Node::RowOf {
            entity: self.own,
            component,
        };
        (component != self.kernel.component).then(|| self.graph.add(row))
    }

    fn own_cell(&mut self, component: ComponentId, column: Column) -> NodeId {
        let row = self.own_row(component);
        self.graph
            .add(row.map_or(Node::Own(column), |row| Node::Gather { column, row }))
    }

    /// What a column of the own entity held when the turn began.
    fn stored(&mut self, column: Column) -> NodeId {
        self.own_cell(self.owner(column), column)
    }

    fn look_at(&mut self, entity: NodeId) -> NodeId {
        if entity != self.own && !self.kernel.others.contains(&entity) {
            self.kernel.others.push(entity);
        }
        entity
    }

    /// An entity's row, in lanes that bail if it has none.
    pub fn require(&mut self, entity: NodeId, component: ComponentId, mask: NodeId) -> NodeId {
        self.look_at(entity);
        let row = self.graph.add(Node::RowOf { entity, component });
        if entity != self.own || component != self.kernel.component {
            self.graph.add(Node::Present { row, mask });
        }
        row
    }

    fn load(&mut self, entity: NodeId, column: Column, path: &Path) -> NodeId {
        let row = self.require(entity, self.owner(column), path.mask);
        if entity == self.own {
            return path
                .written
                .get(&column)
                .copied()
                .unwrap_or_else(|| self.stored(column));
        }
        if !self.kernel.other_columns.contains(&(column, entity)) {
            self.kernel.other_columns.push((column, entity));
        }
        self.graph.add(Node::Gather { column, row })
    }

    fn store(
        &mut self,
        entity: NodeId,
        column: Column,
        (from, finite): (Reg, bool),
        path: &mut Path,
    ) -> Attempt {
        if entity != self.own {
            return Err("writes another entity's field");
        }
        self.require(entity, self.owner(column), path.mask);
        let value = self.get(path, from);
        if finite {
            self.graph.add(Node::Finite {
                value,
                mask: path.mask,
            });
        }
        path.written.insert(column, value);
        Ok(())
    }

    pub fn is_active(
        &mut self,
        entity: NodeId,
        component: ComponentId,
        state: StateId,
        mask: NodeId,
    ) -> NodeId {
        let column = Column(self.layout.chart(component).active.0 + state.0 / 64);
        let row = self.require(entity, component, mask);
        let word = match entity == self.own {
            true => self.own_cell(component, column),
            false => self.graph.add(Node::Gather { column, row }),
        };
        self.graph.add(Node::Bit {
            word,
            bit: state.0 % 64,
        })
    }

    fn op(&mut self, op: &Op, block: &Block, span: Span, path: &mut Path) -> Attempt {
        match *op {
            Op::Require { condition, .. } => {
                let condition = self.get(path, condition);
                let mask = self.graph.and_not(path.mask, condition);
                self.graph.add(Node::Bail { mask });
            }
            Op::Finite { value, .. } => {
                let value = self.get(path, value);
                self.graph.add(Node::Finite {
                    value,
                    mask: path.mask,
                });
            }
            Op::Store {
                column,
                from,
                finite,
            } => self.store(self.this, column, (from, finite), path)?,
            Op::StoreOf {
                entity,
                column,
                from,
                finite,
            } => {
                let entity = self.get(path, entity);
                self.store(entity, column, (from, finite), path)?;
            }
            Op::StoreGlobal { .. } => return Err("writes a global"),
            Op::Act(ref action) => self.action(action, block, span, path)?,
            _ => {
                let (to, value) = self.value(op, path).ok_or("loops")?;
                path.registers.insert(to, value);
            }
        }
        Ok(())
    }

    /// The register that an op sets, and its value.
    fn value(&mut self, op: &Op, path: &Path) -> Option<(Reg, NodeId)> {
        let mut inputs = Vec::new();
        op.for_each_read(|register| inputs.push(self.get(path, register)));
        let (mask, a) = (path.mask, inputs.first().copied().unwrap_or(NEVER));
        Some(match *op {
            Op::Copy { to, .. } => (to, a),
            Op::Unary { op, to, .. } => (to, self.graph.unary(op, a, mask)),
            Op::Binary { op, to, .. } => (to, self.graph.binary(op, a, inputs[1], mask)),
            Op::Load { to, column } => (to, self.load(self.this, column, path)),
            Op::LoadOf { to, column, .. } => (to, self.load(a, column, path)),
            Op::LoadGlobal { to, column } => (to, self.graph.add(Node::Global(column))),
            Op::LoadMessage { to, cell } => (to, self.graph.add(Node::Message(cell))),
            Op::Sender { to } => (to, self.graph.add(Node::Sender)),
            Op::Is {
                to,
                component,
                state,
                ..
            } => (to, self.is_active(a, component, state, mask)),
            Op::Member { to, group, .. } => (
                to,
                self.graph.add(Node::Member {
                    group,
                    index: a,
                    mask,
                }),
            ),
            Op::Has { to, component, .. } => {
                let entity = self.look_at(a);
                let (row, none) = (
                    self.graph.add(Node::RowOf { entity, component }),
                    self.graph.constant(NO_ROW),
                );
                (to, self.graph.binary(Binary::NotEqual, row, none, mask))
            }
            Op::Live { to, .. } | Op::IndexOf { to, .. } | Op::ParentOf { to, .. } => {
                let entity = self.look_at(a);
                let node = match op {
                    Op::Live { .. } => Node::Live(entity),
                    Op::IndexOf { .. } => Node::Index { entity, mask },
                    _ => Node::Parent { entity, mask },
                };
                (to, self.graph.add(node))
            }
            _ => return None,
        })
    }
}
