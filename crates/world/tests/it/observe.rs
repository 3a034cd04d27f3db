use ngram_world::limits::RESULT_BYTES;

use super::*;

fn ids(page: &Value, list: &str) -> Vec<String> {
    page[list].as_array().unwrap().iter().map(|it| it["id"].as_str().unwrap().into()).collect()
}

/// Follows `nextOffset` to the end, and checks the size of each page.
fn pages(world: &World, mut query: Value) -> Vec<Value> {
    let mut pages = Vec::new();
    loop {
        let page = observe(world, query.clone());
        assert!(page.to_string().len() < RESULT_BYTES);
        query["offset"] = page["nextOffset"].clone();
        pages.push(page);
        if query["offset"].is_null() {
            return pages;
        }
    }
}

#[test]
fn three_thousand_entities_give_a_page_the_total_and_the_way_to_the_rest() {
    let all: Vec<_> = (0..3000).map(|n| format!("crate-{n}")).collect();
    let world = world_of(all.iter().map(|id| json!({"id": id})));

    let page = observe(&world, json!({}));
    assert_eq!([&page["total"], &page["nextOffset"]], [3000, 16]);
    assert!(page["note"].as_str().unwrap().contains("offset 16"));
    let pages = pages(&world, json!({"limit": 512}));
    assert_eq!(pages.iter().flat_map(|page| ids(page, "entities")).collect::<Vec<_>>(), all);
}

#[test]
fn filters_combine_and_an_unknown_id_is_pointed_out() {
    let world = world_of([
        json!({"id": "sword", "tags": ["steel"]}),
        json!({"id": "shield", "tags": ["oak"]}),
        json!({"id": "helm", "tags": ["steel"]}),
        json!({"id": "spear", "tags": ["steel"]}),
    ]);
    let query = json!({"ids": ["helm", "shield", "sword", "helm", "spaer"], "tag": "steel"});
    let page = observe(&world, query);

    assert_eq!(ids(&page, "entities"), ["sword", "helm"]);
    assert_eq!((&page["total"], &page["nextOffset"]), (&json!(2), &json!(null)));
    assert_eq!(page["note"], "There is no entity \"spaer\". Did you mean \"spear\"?");
}

#[test]
fn arrays_are_counted_unless_asked_for_and_a_huge_one_gets_a_page_to_itself() {
    let line = json!({"shape": "line", "vertices": vec![1.5; 30_000]});
    let world = world_of([json!({"id": "a", "geometry": line}), json!({"id": "b"})]);

    let geometry = json!({"shape": "line", "size": [0.2, 0.2, 0.2], "vertexCount": 10_000});
    assert_eq!(seen(&world, "a")["geometry"], geometry);
    let page = observe(&world, json!({"includeGeometry": true}));
    assert_eq!(page["entities"][0]["geometry"]["vertices"], line["vertices"]);
    assert_eq!(page["nextOffset"], 1);
}

#[test]
fn every_joint_of_a_crowded_hub_is_on_some_page() {
    let mut world = world_of((0..=300).map(|n| json!({"id": format!("b{n}"), "physics": {}})));
    let spoke = |n| join(json!({"id": format!("j{n}"), "a": "b0", "b": format!("b{n}")}));
    apply(&mut world, (1..=300).map(spoke).collect::<Value>()).unwrap();

    let pages = pages(&world, json!({}));
    assert!(pages[0]["note"].as_str().unwrap().contains("joints of \"b0\" do not fit"));
    let joints: std::collections::HashSet<_> =
        pages.iter().flat_map(|it| ids(it, "joints")).collect();
    assert_eq!(joints.len(), 300);
}

#[test]
fn events_come_in_bounded_pages_without_gaps() {
    let mut world = world_of([json!({"id": "a"})]);
    (1..400).for_each(|_| _ = apply(&mut world, [patch("a", json!({}))]).unwrap());

    let (mut cursor, mut more, mut sequences) = (0, true, Vec::new());
    while more {
        let page = events(&world, cursor);
        assert!(json!(page).to_string().len() < RESULT_BYTES && !page.truncated);
        sequences.extend(page.events.iter().map(|event| event.sequence));
        (cursor, more) = (page.cursor, page.more);
    }
    assert_eq!(sequences, (1..=400).collect::<Vec<_>>());
    assert!(events(&world, 400).events.is_empty());
}

#[test]
fn a_cursor_from_before_a_restart_reads_from_the_start() {
    let receipt = json!({
        "protocol": "ngram.world/1", "status": "completed", "requestId": "r0", "revision": 1,
        "changed": ["a"],
    });
    let event = json!({"sequence": 1, "time": 1000, "actor": "agent", "type": "world.edited", "data": receipt});
    assert_eq!(
        json!(events(&world_of([json!({"id": "a"})]), 99)),
        json!({"cursor": 1, "truncated": true, "more": false, "events": [event]})
    );
}

#[test]
fn fields_choose_what_is_listed_and_a_misspelt_one_is_refused() {
    let world = world_of((0..100).map(|n| json!({"id": format!("e{n}")})));
    let page = observe(&world, json!({"fields": ["worldPosition", "velocity"]}));
    assert_eq!(page["entities"][99], json!({"id": "e99", "worldPosition": [0.0, 0.0, 0.0]}));

    let failure = world.observe(&parse(json!({"fields": ["name", "bonds"]}))).unwrap_err();
    assert_eq!(failure.path.unwrap(), "payload.fields[1]");
    assert!(failure.message.contains("Did you mean \"bounds\"?"));
}

#[test]
fn every_field_that_is_shown_can_be_chosen() {
    let world = world_of([json!({"id": "a", "physics": {}}), json!({"id": "b", "kind": "text"})]);
    for (id, whole) in ["a", "b"].map(|id| (id, seen(&world, id))) {
        let fields: Vec<_> = whole.as_object().unwrap().keys().collect();
        assert_eq!(observe(&world, json!({"ids": [id], "fields": fields}))["entities"][0], whole);
    }
}

#[test]
fn since_lists_what_was_edited_what_moved_and_what_went() {
    let falling = json!({"id": "falling", "physics": {}, "transform": {"position": [0, 9, 0]}});
    let mut world =
        world_of([json!({"id": "still"}), json!({"id": "a"}), json!({"id": "b"}), falling]);
    tick(&mut world, 5);
    apply(&mut world, [patch("a", json!({"name": "A"})), delete("b")]).unwrap();

    let page = observe(&world, json!({"since": 1}));
    assert_eq!(
        (ids(&page, "entities"), &page["removed"]),
        (vec!["a".into(), "falling".into()], &json!(["b"]))
    );
    assert_eq!(observe(&world, json!({"since": 2}))["total"], 0);
    tick(&mut world, 1);
    assert_eq!(ids(&observe(&world, json!({"since": 2})), "entities"), ["falling"]);
    assert!(world.observe(&parse(json!({"since": 3}))).is_err());
}

#[test]
fn collisions_crowd_out_nothing() {
    let position = |n: i32| [f64::from(n % 50), 0.11, f64::from(n / 50)];
    let crate_at =
        |n| json!({"id": format!("c{n}"), "physics": {}, "transform": {"position": position(n)}});
    let mut world = world_of((0..2200).map(crate_at));
    tick(&mut world, 10);
    apply(&mut world, [create(json!({"id": "late"}))]).unwrap();
    let read = |query| json!(world.events(&parse(query)).unwrap());

    let page = read(json!({}));
    let types: Vec<_> = page["events"].as_array().unwrap().iter().map(|it| &it["type"]).collect();
    assert_eq!((types.len(), &page["more"]), (18, &json!(false)));
    assert_eq!([types[0], types[17]], ["world.edited"; 2]);
    assert_eq!(read(json!({"types": ["world.edited"]}))["truncated"], false);
    let page = read(json!({"types": ["collision"]}));
    assert_eq!([&page["truncated"], &page["more"]], [true, true]);
    assert!(world.events(&parse(json!({"types": ["colision"]}))).is_err());
}

#[test]
fn since_lists_what_an_ancestor_moved_but_not_what_it_only_renamed() {
    let mut world = world_of([
        json!({"id": "cart", "kind": "group"}),
        json!({"id": "axle", "kind": "group", "parent": "cart"}),
        json!({"id": "wheel", "parent": "axle"}),
    ]);
    apply(&mut world, [patch("cart", json!({"transform": {"position": [3, 0, 0]}}))]).unwrap();
    apply(&mut world, [patch("cart", json!({"name": "Cart"}))]).unwrap();
    assert_eq!(ids(&observe(&world, json!({"since": 1})), "entities"), ["cart", "axle", "wheel"]);
    assert_eq!(ids(&observe(&world, json!({"since": 2})), "entities"), ["cart"]);
}

#[test]
fn events_of_a_misspelt_target_offer_the_nearest() {
    let world = world_of([json!({"id": "gate"})]);
    let note = |target| world.events(&parse(json!({"target": target}))).unwrap().note;
    assert!(note("gaet").unwrap().contains("Did you mean \"gate\"?"));
    assert_eq!(note("gate"), None);
}
