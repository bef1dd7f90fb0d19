//! An app whose files are in memory, and whose time moves only when a test says so.

use std::cell::RefCell;
use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use bevy_app::{App, TaskPoolPlugin};
use bevy_asset::io::memory::{Dir, MemoryAssetReader};
use bevy_asset::io::{
    AssetSourceBuilder, AssetSourceEvent, AssetSourceId, AssetWatcher, ErasedAssetReader,
};
use bevy_asset::{AssetApp, AssetPlugin};
use bevy_ecs::prelude::*;
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use worldloom::Runtime;
use worldloom::bevy::{Host, Loom, WorldloomPlugin};

thread_local! {
    /// The plugin's systems run on the thread of the test that updates the app.
    static LOG: RefCell<Vec<String>> = RefCell::default();
}

struct Logger;

impl log::Log for Logger {
    fn enabled(&self, about: &log::Metadata) -> bool {
        about.target() == "worldloom"
    }

    fn log(&self, record: &log::Record) {
        if self.enabled(record.metadata()) {
            LOG.with_borrow_mut(|log| log.push(format!("{} {}", record.level(), record.args())));
        }
    }

    fn flush(&self) {}
}

/// How many entries of the log hold some words.
pub fn logged(words: &str) -> usize {
    LOG.with_borrow(|log| log.iter().filter(|line| line.contains(words)).count())
}

#[track_caller]
pub fn assert_logged_once(words: &str) {
    assert_eq!(logged(words), 1, "{words} in {:#?}", LOG.take());
}

pub fn plugin() -> WorldloomPlugin {
    WorldloomPlugin::new("world.toml")
}

struct Watcher;

impl AssetWatcher for Watcher {}

type Announce = Box<dyn Fn(AssetSourceEvent) + Send + Sync>;

/// The files of one asset source.
pub struct Store {
    files: Dir,
    announce: Arc<OnceLock<Announce>>,
}

impl Store {
    /// Registers it with an app that has no plugins yet.
    pub fn new(
        app: &mut App,
        texts: &[(&str, &str)],
        id: AssetSourceId<'static>,
        reader: impl Fn(Dir) -> Box<dyn ErasedAssetReader> + Send + Sync + 'static,
    ) -> Store {
        let (files, announce) = (Dir::default(), Arc::new(OnceLock::<Announce>::new()));
        for (path, text) in texts {
            files.insert_asset_text(Path::new(path), text);
        }
        let (root, slot) = (files.clone(), announce.clone());
        let source = AssetSourceBuilder::new(move || reader(root.clone()));
        let source = source.with_watcher(move |sender| {
            slot.get_or_init(|| Box::new(move |event| sender.try_send(event).unwrap()));
            Some(Box::new(Watcher))
        });
        app.register_asset_source(id, source);
        Store { files, announce }
    }

    pub fn write(&self, path: &str, text: &str) {
        let event = match self.files.get_asset(Path::new(path)) {
            Some(_) => AssetSourceEvent::ModifiedAsset(path.into()),
            None => AssetSourceEvent::AddedAsset(path.into()),
        };
        self.files.insert_asset_text(Path::new(path), text);
        self.announce.get().unwrap()(event);
    }
}

pub struct Game {
    pub app: App,
    /// Unless its files are on disk.
    store: Option<Store>,
}

impl Game {
    /// One that has run frame 0 of a single file.
    pub fn start(plugin: WorldloomPlugin, text: &str) -> Game {
        Game::new(plugin, &[("world.toml", text)]).started()
    }

    pub fn new(plugin: WorldloomPlugin, texts: &[(&str, &str)]) -> Game {
        Game::with_source(plugin, texts, AssetSourceId::Default, |root| {
            Box::new(MemoryAssetReader { root })
        })
    }

    pub fn with_source(
        plugin: WorldloomPlugin,
        texts: &[(&str, &str)],
        id: AssetSourceId<'static>,
        reader: impl Fn(Dir) -> Box<dyn ErasedAssetReader> + Send + Sync + 'static,
    ) -> Game {
        let mut app = App::new();
        let store = Store::new(&mut app, texts, id, reader);
        Game::in_app(app, plugin, store)
    }

    pub fn in_app(app: App, plugin: WorldloomPlugin, store: Store) -> Game {
        let assets = AssetPlugin {
            watch_for_changes_override: Some(true),
            ..AssetPlugin::default()
        };
        Game {
            store: Some(store),
            ..Game::with_assets(app, plugin, assets)
        }
    }

    pub fn with_assets(mut app: App, plugin: WorldloomPlugin, assets: AssetPlugin) -> Game {
        // Only the first test's logger is taken.
        log::set_logger(&Logger).ok();
        log::set_max_level(log::LevelFilter::Info);
        LOG.take();

        app.add_plugins((TaskPoolPlugin::default(), TimePlugin, assets, plugin))
            .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::ZERO));
        Game { app, store: None }
    }

    #[track_caller]
    pub fn started(mut self) -> Game {
        self.wait_until(|game| game.loom().runtime().is_some());
        self
    }

    /// Updates the app, with no frame of the world, for a minute or more if need be.
    #[track_caller]
    pub fn wait_until(&mut self, is_done: impl Fn(&mut Game) -> bool) {
        for _ in 0..60_000 {
            self.app.update();
            if is_done(self) {
                return;
            }
            std::thread::sleep(Duration::from_millis(1));
        }
        panic!("it never happened: {:#?}", LOG.take());
    }

    /// Lets time pass too, since folders are listed by the clock.
    #[track_caller]
    pub fn run_until_names(&mut self, names: &[&str]) {
        self.wait_until(|game| {
            game.pass(Duration::from_millis(10));
            game.names() == names
        });
    }

    #[track_caller]
    pub fn wait_for_log(&mut self, words: &str) {
        self.wait_until(|_| logged(words) > 0);
    }

    pub fn write(&mut self, path: &str, text: &str) {
        self.store.as_ref().unwrap().write(path, text);
    }

    /// Writes a file, and waits for the reload.
    #[track_caller]
    pub fn edit(&mut self, path: &str, text: &str) {
        let before = logged("reloaded the world");
        self.write(path, text);
        self.wait_until(|_| logged("reloaded the world") > before);
    }

    fn update_with(&mut self, time: TimeUpdateStrategy) {
        self.app.insert_resource(time).update();
        self.app
            .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::ZERO));
    }

    pub fn pass(&mut self, time: Duration) {
        self.update_with(TimeUpdateStrategy::ManualDuration(time));
    }

    pub fn frames(&mut self, count: u32) {
        for _ in 0..count {
            self.update_with(TimeUpdateStrategy::FixedTimesteps(1));
        }
    }

    pub fn ecs(&mut self) -> &mut World {
        self.app.world_mut()
    }

    pub fn loom(&mut self) -> &mut Loom {
        self.ecs().resource_mut::<Loom>().into_inner()
    }

    pub fn runtime(&mut self) -> &mut Runtime<Host> {
        self.loom().runtime().unwrap()
    }

    pub fn command(&mut self, line: &str) -> String {
        self.runtime().command(line).unwrap().unwrap_or_default()
    }

    /// The Bevy entities' names, sorted.
    pub fn names(&mut self) -> Vec<String> {
        let mut query = self.ecs().query::<&Name>();
        let mut names: Vec<String> = query.iter(self.ecs()).map(Name::to_string).collect();
        names.sort();
        names
    }

    pub fn twin(&mut self, name: &str) -> Entity {
        let entity = self.runtime().entity(name).unwrap();
        self.loom().bevy_entity(entity).unwrap()
    }

    pub fn get<T: Component>(&mut self, name: &str) -> Option<&T> {
        let twin = self.twin(name);
        self.app.world().get(twin)
    }

    pub fn take<M: Message>(&mut self) -> Vec<M> {
        self.ecs().resource_mut::<Messages<M>>().drain().collect()
    }
}
