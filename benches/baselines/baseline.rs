//! The workloads in plain hand-written Rust: `rustc -O baseline.rs && ./baseline NAME`.
use std::hint::black_box;

const FRAMES: usize = 600;
const DT: f64 = 1.0 / 60.0;

fn hash(i: i64) -> i64 {
    (i * i % 1_000_003 * 48271 + i * 7919) % 1_000_003
}

fn fold(sum: i64, value: i64) -> i64 {
    (sum * 31 + value).rem_euclid(1_000_000_007)
}

fn fixed(x: f64) -> i64 {
    (x * 1024.0).floor() as i64
}

fn patrol() -> i64 {
    enum State {
        Walk,
        Run,
        Rest,
    }
    struct Agent {
        x: f64,
        y: f64,
        vx: f64,
        vy: f64,
        stamina: f64,
        switches: i64,
        state: State,
    }
    let make = |i| {
        let (a, b) = (hash(i), hash(hash(i)));
        let (place, speed) = (|h| (h % 201 - 100) as f64, |h| (h % 8) as f64 * 0.5 - 1.75);
        let stamina = (11 + hash(b) % 69) as f64;
        Agent {
            x: place(a),
            y: place(b),
            vx: speed(a),
            vy: speed(b),
            stamina,
            switches: 0,
            state: State::Walk,
        }
    };
    let mut agents: Vec<_> = (0..100_000).map(make).collect();
    for _ in 0..FRAMES {
        for a in black_box(&mut agents).iter_mut() {
            let next = match a.state {
                State::Walk => {
                    (a.x, a.y, a.stamina) = (a.x + a.vx * DT, a.y + a.vy * DT, a.stamina + 0.5);
                    (a.stamina >= 80.0).then_some(State::Run)
                }
                State::Run => {
                    (a.x, a.y, a.stamina) = (
                        a.x + a.vx * 3.0 * DT,
                        a.y + a.vy * 3.0 * DT,
                        a.stamina - 1.0,
                    );
                    if a.x * a.vx + a.y * a.vy > 100.0 {
                        (a.vx, a.vy) = (-a.vx, -a.vy);
                    }
                    (a.stamina <= 10.0).then_some(State::Rest)
                }
                State::Rest => {
                    a.stamina += 0.75;
                    (a.stamina >= 50.0).then_some(State::Walk)
                }
            };
            if let Some(state) = next {
                (a.state, a.switches) = (state, a.switches + 1);
            }
        }
    }
    agents.iter().fold(0, |sum, a| {
        fold(fold(fold(sum, fixed(a.x)), fixed(a.y)), a.switches)
    })
}

fn relay() -> i64 {
    let mut totals = vec![0; 10_000];
    let mut wheel = vec![Vec::new(); 32];
    for i in 0..totals.len() * 10 {
        let value = hash(i as i64);
        wheel[1 + value as usize % 30].push((i / 10, value));
    }
    for frame in 1..=FRAMES {
        let mut due = std::mem::take(&mut wheel[frame % 32]);
        for (to, value) in due.drain(..) {
            totals[to] += value;
            let value = (value * 31 + totals[to]) % 1_000_003;
            wheel[(frame + 1 + value as usize % 30) % 32].push(((to + 1) % totals.len(), value));
        }
        wheel[frame % 32] = due;
    }
    totals.into_iter().fold(0, fold)
}

fn alarm() -> i64 {
    let mut sentries: Vec<_> = (0..10_000).map(|i| (hash(i) % 100, 0)).collect();
    for n in 10..(FRAMES as i64 + 1) * 10 {
        let level = hash(n) % 100;
        for (threshold, total) in black_box(&mut sentries).iter_mut() {
            if level > *threshold {
                *total += level;
            }
        }
    }
    sentries.iter().fold(0, |sum, sentry| fold(sum, sentry.1))
}

fn sleepers() -> i64 {
    let nap = |i| 1 + hash(i as i64) as usize % 600;
    let mut awake = vec![false; 1_000_000];
    let mut wheel = vec![Vec::new(); 1024];
    for i in 0..awake.len() {
        wheel[nap(i)].push(i);
    }
    let mut log = 0;
    for frame in 1..=FRAMES {
        for i in std::mem::take(&mut wheel[frame % 1024]) {
            awake[i] = !awake[i];
            if awake[i] {
                log = fold(log, (i + frame) as i64);
            }
            wheel[(frame + if awake[i] { 600 } else { nap(i) }) % 1024].push(i);
        }
    }
    log
}

fn chase() -> i64 {
    struct Hunter {
        x: f64,
        target: usize,
        chewing_until: usize,
    }
    let mut prey: Vec<_> = (0..5_000).map(|i| ((hash(i) % 100) as f64, 0)).collect();
    let make = |i| Hunter {
        x: 0.0,
        target: hash(i) as usize % 5_000,
        chewing_until: 0,
    };
    let mut hunters: Vec<_> = (0..20_000).map(make).collect();
    for frame in 1..=FRAMES {
        for h in black_box(&mut hunters)
            .iter_mut()
            .filter(|h| h.chewing_until <= frame)
        {
            let (x, bites) = &mut prey[h.target];
            let gap = *x - h.x;
            if gap.abs() < 1.0 {
                *bites += 1;
                *x = (hash(*bites * 1000 + h.target as i64) % 100) as f64;
                h.chewing_until = frame + 30;
            } else {
                h.x += (30.0 * DT).copysign(gap);
            }
        }
    }
    let sum = prey.iter().fold(0, |sum, p| fold(sum, p.1));
    hunters.iter().fold(sum, |sum, h| fold(sum, fixed(h.x)))
}

fn market() -> i64 {
    const NAMES: [&str; 6] = ["grain", "iron", "salt", "wool", "wine", "wood"];
    #[derive(Clone, Default)]
    struct Trader {
        coins: i64,
        deals: i64,
        letters: i64,
        news: String,
        stock: [i64; 6],
        prices: [i64; 8],
    }
    let worth = black_box([20, 90, 35, 50, 120, 15]);
    let quote = |trader: &Trader, good: usize| worth[good] * 20 / (10 + trader.stock[good]);
    let mut traders = vec![
        Trader {
            coins: 500,
            ..Trader::default()
        };
        2_000
    ];
    for (i, trader) in traders.iter_mut().enumerate() {
        let mut n = hash(i as i64);
        for stock in &mut trader.stock {
            n = hash(n);
            *stock = n % 20;
        }
    }
    for frame in 1..=FRAMES {
        for i in 0..traders.len() {
            let other = (i * 7 + frame * 13 + 1) % traders.len();
            let (mut best, mut margin) = (0, 0);
            for good in 0..6 {
                let gain = quote(&traders[i], good) - quote(&traders[other], good);
                if gain > margin && traders[other].stock[good] > 0 {
                    (best, margin) = (good, gain);
                }
            }
            let price = quote(&traders[other], best);
            if margin > 0 && traders[i].coins >= price {
                traders[i].coins -= price;
                traders[i].stock[best] += 1;
                let seller = &mut traders[other];
                seller.coins += price;
                seller.stock[best] -= 1;
                seller.prices[(seller.deals % 8) as usize] = price;
                seller.deals += 1;
                if seller.deals % 16 == 0 {
                    let mean = seller.prices.iter().sum::<i64>() / 8;
                    seller.news = format!("sold {} at {price}, {mean} on average", NAMES[best]);
                    seller.letters += seller.news.len() as i64;
                }
            }
        }
    }
    traders.iter().fold(0, |sum, t| {
        fold(fold(fold(sum, t.coins), t.deals), t.letters)
    })
}

fn main() {
    let sum = match std::env::args().nth(1).as_deref() {
        Some("patrol") => patrol(),
        Some("relay") => relay(),
        Some("alarm") => alarm(),
        Some("sleepers") => sleepers(),
        Some("chase") => chase(),
        Some("market") => market(),
        _ => panic!("name a workload"),
    };
    println!("{sum}");
}
