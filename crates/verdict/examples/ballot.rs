//! Runs the product's count on an election, so that it can be compared with another's.
//!
//! Reads `{"options": […], "ballots": [{"count", "ranking"}]}` on stdin. Each voter is a family
//! of its own, which makes the count plain Borda.

use std::error::Error;
use std::io::{self, Write};

use challenge_plans_verdict::ballot::{Ballot, Count, Order, Ranking};
use serde::Deserialize;
use serde_json::{Map, json};

#[derive(Deserialize)]
struct Election {
    options: Vec<String>,
    ballots: Vec<Pile>,
}

#[derive(Deserialize)]
struct Pile {
    count: usize,
    ranking: Vec<String>,
}

fn main() -> Result<(), Box<dyn Error>> {
    let Election { options, ballots: piles } = serde_json::from_reader(io::stdin().lock())?;
    let mut ballots = Vec::new();
    for pile in piles {
        let index = |name| options.iter().position(|option| option == name).unwrap_or(usize::MAX);
        let ranking = Ranking::new(pile.ranking.iter().map(index).collect(), options.len())
            .ok_or("a ranking must name every option once")?;
        for _ in 0..pile.count {
            let family = ballots.len().to_string().parse()?;
            ballots.push(Ballot { family, order: Order::Shuffled, ranking: ranking.clone() });
        }
    }
    let count = Count::new(&ballots.iter().collect::<Vec<_>>(), &vec![false; options.len()]);
    let all = || 0..options.len();
    let margins = |a| all().map(|b| count.support(a, b) - count.support(b, a)).collect::<Vec<_>>();
    let result = json!({
        "borda": all().map(|n| (options[n].clone(), json!(count.score(n)))).collect::<Map<_, _>>(),
        "borda_winners": count.leaders().iter().map(|&n| &options[n]).collect::<Vec<_>>(),
        "condorcet_winner": all().find(|&n| count.unbeaten_by(n).is_empty()).map(|n| &options[n]),
        "margins": all().map(margins).collect::<Vec<_>>(),
    });
    Ok(writeln!(io::stdout(), "{result}")?)
}
