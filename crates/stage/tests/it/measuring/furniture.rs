//! Twenty seeded pieces of furniture, sound and with one fault, as entities and as models.

use proptest::{
    prelude::RngExt,
    test_runner::{RngAlgorithm, TestRng},
};

use super::*;

#[derive(Clone)]
struct Board {
    name: String,
    size: [f64; 3],
    at: [f64; 3],
    inside_out: bool,
}

fn board(name: impl Into<String>, size: [f64; 3], at: [f64; 3]) -> Board {
    Board { name: name.into(), size, at, inside_out: false }
}

/// A table, a chair, a bookcase or a cabinet. Its first board is a `foot`, its last is a `crown`
/// that holds nothing up, and joints are flush or sunk.
fn sound(seed: usize, random: &mut TestRng) -> Vec<Board> {
    let mut between =
        |least: f64, most: f64| (random.random_range(least..most) * 1e3).round() / 1e3;
    let (w, d, h, t) =
        (between(0.45, 1.4), between(0.35, 0.8), between(0.45, 1.1), between(0.03, 0.06));
    let (x, z, sunk) = (w / 2.0 - t, d / 2.0 - t, between(0.0, 0.01) * (seed % 2) as f64);
    let leg = |name, x, z| board(name, [t, h + sunk, t], [x, (h + sunk) / 2.0, z]);
    let legs = [leg("foot", x, z), leg("leg1", -x, z), leg("leg2", x, -z), leg("leg3", -x, -z)];
    let side = |name, x| board(name, [t, h + sunk, d], [x, (h + sunk) / 2.0, 0.0]);
    let shelf = |n: usize| {
        board(format!("shelf{n}"), [2.0 * x - t + sunk, 0.02, d], [0.0, h * n as f64 / 3.0, 0.0])
    };
    let top = |name| board(name, [w, t, d], [0.0, h + t / 2.0, 0.0]);
    let mut boards = match seed % 4 {
        0 | 1 => legs.to_vec(),
        _ => vec![side("foot", x), side("side", -x), shelf(1), shelf(2)],
    };
    boards.extend(match seed % 4 {
        0 => vec![board("rail", [2.0 * x, 0.04, 0.02], [0.0, h / 3.0, z]), top("crown")],
        1 => vec![top("seat"), board("crown", [w, 0.4, t], [0.0, h + t + 0.2, -z])],
        2 => vec![top("crown")],
        _ => vec![
            board("door", [2.0 * x, h - 0.1, 0.02], [0.0, h / 2.0, d / 2.0 + 0.013]),
            board("knob", [0.03; 3], [0.0, h / 2.0, d / 2.0 + 0.03]),
            top("crown"),
        ],
    });
    boards
}

/// Returns the kind of the fault, and the part that has it.
fn spoil(seed: usize, boards: &mut Vec<Board>, by: f64) -> (&'static str, &'static str) {
    let (foot, crown) = (boards[0].clone(), boards.last_mut().unwrap());
    match seed % 5 {
        0 => {
            crown.at[1] += by + 0.01;
            ("floating", "crown")
        }
        1 => {
            (boards[0].size[1], boards[0].at[1]) = (foot.size[1] + by, foot.at[1] - by / 2.0);
            ("below_floor", "foot")
        }
        2 => {
            boards.push(board("dowel", [0.01, by, 0.01], foot.at));
            ("buried", "dowel")
        }
        3 => {
            crown.inside_out = true;
            ("inverted", "crown")
        }
        _ => ("overlap", "box"),
    }
}

fn as_entity(Board { name, size, at, inside_out }: &Board) -> Value {
    let mut entity = with(block(name, *size, *at), json!({"parent": "piece"}));
    if *inside_out {
        let cube = ngram_model::Shape::Box.mesh();
        let vertices = cube.vertices().positions.iter().flat_map(|it| it.to_array());
        let indices: Vec<_> = cube.indices().iter().rev().collect();
        entity["geometry"] =
            json!({"shape": "mesh", "vertices": vertices.collect::<Value>(), "indices": indices});
        entity["transform"]["scale"] = json!(size);
    }
    entity
}

#[tokio::test]
async fn the_planted_fault_is_the_top_finding_and_a_sound_twin_has_none() {
    let (stage, shelf, _folder) = manual();
    for seed in 0..20 {
        let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[seed as u8; 32]);
        let twin = sound(seed, &mut random);
        let (by, angle) = (random.random_range(0.015..0.08), random.random_range(0.0..6.0));
        let mut spoilt = twin.clone();
        let fault = spoil(seed, &mut spoilt, by);
        let pose = json!({"transform": {"position": [seed, 0, -2], "rotation": [0, angle, 0]}});

        for (boards, fault, is_model) in [
            (&twin, None, false),
            (&twin, None, true),
            (&spoilt, Some(fault), false),
            (&spoilt, Some(fault), true),
        ] {
            let url = format!("/{seed}-{}.glb", fault.is_some());
            let as_node = |it: &Board| {
                with(node(&it.name, it.size, it.at), json!({"mesh": u8::from(it.inside_out)}))
            };
            shelf.put(&url, model(&boards.iter().map(as_node).collect::<Vec<_>>()));
            let piece = if is_model {
                asset("piece", &url)
            } else {
                json!({"id": "piece", "kind": "group"})
            };

            // A box stands on the highest board, or is sunk in it.
            let Board { size, at: [_, y, z], .. } = twin.last().unwrap();
            let sunk = if fault.is_some_and(|(kind, _)| kind == "overlap") { by } else { 0.0 };
            let place = [
                seed as f64 + z * f64::sin(angle),
                y + size[1] / 2.0 + 0.1 - sunk,
                z * f64::cos(angle) - 2.0,
            ];
            let load =
                Some(block("box", [0.2; 3], place)).filter(|_| fault.is_none() || sunk > 0.0);
            let parts = boards.iter().filter(|_| !is_model).map(as_entity);
            let receipt =
                build(&stage, [with(piece, pose.clone())].into_iter().chain(parts).chain(load))
                    .await;
            let result = if is_model { measure(&stage, &["piece"]).await } else { receipt };

            let top = found(&result).into_iter().next();
            let is_right = match (fault, &top) {
                (Some((kind, part)), Some(top)) => top.starts_with(kind) && top.contains(part),
                (fault, top) => fault.is_none() && top.is_none(),
            };
            assert!(is_right, "seed {seed} has {fault:?}: {result}");
            world(&stage, "clear", json!({})).await.unwrap();
        }
    }
}
