use super::*;

const NONE: [&str; 0] = [];

fn cube(side: f32, at: [f32; 3]) -> Part {
    block(Vec3::splat(side), at)
}

#[test]
fn contact_is_no_fault_however_it_is_turned_or_rounded() {
    for (angle, error) in [(0.0, 0.0), (0.3, 0.001), (0.785, -0.001), (2.0, 0.0)] {
        let pose =
            Mat4::from_translation([150.0, 0.0, -80.0].into()) * Mat4::from_rotation_y(angle);
        let row = [[0.0, 0.1, 0.0], [0.2 + error, 0.1, 0.0], [0.1, 0.3 + error, 0.0]];
        let [a, b, c] = row.map(|at| posed(pose, &cube(0.2, at)));
        assert_eq!(faults(&[("a", a), ("b", b), ("c", c)]), NONE);
    }
    let ball = |y| part(Shape::Sphere.mesh(), Vec3::ONE, [0.0, y, 0.0]);
    let tilt = Mat4::from_rotation_translation(Quat::from_rotation_x(0.1), Vec3::Y * 1.5);
    assert_eq!(faults(&[("a", ball(0.5)), ("b", posed(tilt, &ball(0.0)))]), NONE);
}

#[test]
fn overlaps_that_no_corner_shows_have_their_depth() {
    let ground = cube(0.2, [0.0, 0.1, 0.0]);
    assert_eq!(faults(&[("a", ground.clone()), ("b", ground.clone())]), ["overlap a 199"]);
    assert_eq!(faults(&[("a", ground), ("b", cube(0.2, [0.17, 0.1, 0.0]))]).len(), 1);
    let bars = [block([1.0, 0.1, 0.1], [0.0, 0.05, 0.0]), block([0.1, 0.1, 2.0], [0.0, 0.12, 0.0])];
    assert_eq!(faults(&[("a", bars[0].clone()), ("b", bars[1].clone())]), ["overlap a 30"]);
    assert_eq!(faults(&[("x.a", bars[0].clone()), ("x.b", bars[1].clone())]), NONE);
}

#[test]
fn thin_legs_of_one_mesh_are_found_in_a_platform() {
    let legs = [-0.5, 0.5].map(|x| block([0.02, 0.5, 0.02], [x, 0.33, x]));
    let stool = part(merged(&legs), Vec3::ONE, Vec3::ZERO);
    let platform = block([3.0, 0.1, 3.0], [0.0, 0.05, 0.0]);
    assert_eq!(faults(&[("stool", stool), ("platform", platform)]), ["overlap stool 20"]);
}

#[test]
fn a_cluster_floats_as_one() {
    let tower =
        [("a", 0.1), ("b", 0.35), ("c", 0.55)].map(|(id, y)| (id, cube(0.2, [0.0, y, 0.0])));
    assert_eq!(faults(&tower), ["floating b 50"]);
}

#[test]
fn what_is_in_a_hollow_or_in_glass_is_not_buried() {
    let (coin, solid) = (cube(0.1, [0.0, 0.15, 0.0]), cube(1.0, [0.0, 0.5, 0.0]));
    let hollow = part(merged(&[solid.clone(), cube(-0.8, [0.0, 0.5, 0.0])]), Vec3::ONE, Vec3::ZERO);
    let glass =
        Part { material: Material::unlit(Vec3::ONE).with_opacity(0.3).into(), ..solid.clone() };
    assert_eq!(faults(&[("chest", solid), ("coin", coin.clone())]), ["buried coin 100"]);
    assert_eq!(faults(&[("chest", hollow), ("coin", coin.clone())]), NONE);
    assert_eq!(faults(&[("tank", glass), ("coin", coin)]), NONE);
}

#[test]
fn only_a_closed_mesh_is_inverted_and_a_mirror_inverts_nothing() {
    let with = |change: fn(&mut Vec<u32>), size: f32| {
        let (cube, mut indices) = (Shape::Box.mesh(), Shape::Box.mesh().indices().to_vec());
        change(&mut indices);
        let mesh = Mesh::triangles(cube.vertices().positions.clone(), indices).unwrap();
        part(mesh, [size, size.abs(), size.abs()], [0.0, size.abs() / 2.0, 0.0])
    };
    assert_eq!(faults(&[("a", with(|_| (), -1.0))]), NONE);
    assert_eq!(faults(&[("a", with(|it| it.reverse(), 1.0))]), ["inverted a 1000"]);
    assert_eq!(faults(&[("a", with(|it| it.reverse(), -1.0))]), ["inverted a 1000"]);
    assert_eq!(faults(&[("a", with(|it| it.swap(0, 1), 1.0))]), ["mixed a 1000"]);
    assert_eq!(
        faults(&[("a", with(|it| *it = it[6..].iter().rev().copied().collect(), 1.0))]),
        NONE
    );
    assert_eq!(faults(&[("a", with(|it| it.extend(it.clone().iter().rev()), 1.0))]), NONE);
    let room = ("room", with(|it| it.reverse(), 3.0));
    assert_eq!(faults(&[room, ("stool", cube(0.4, [0.0, 0.2, 0.0]))]), NONE);
}

#[test]
fn ground_lies_at_any_level_and_things_go_through_an_open_one() {
    let flat = Mat4::from_rotation_x(-std::f32::consts::FRAC_PI_2);
    let lawn = posed(flat, &part(Shape::Plane.mesh(), [9.0, 9.0, 1.0], [0.0, 0.0, 0.1]));
    let (slab, rock) = (block([9.0, 0.2, 9.0], [0.0, -0.1, 0.0]), cube(0.4, [0.0, 0.2, 0.0]));
    assert_eq!(faults(&[("slab", slab), ("lawn", lawn), ("rock", rock)]), NONE);
    assert_eq!(faults(&[("rock", cube(0.4, [0.0; 3]))]), ["below rock 200"]);
}

#[test]
fn a_picture_may_stand_off_a_wall_and_a_shelf_may_not() {
    let turned = |part| posed(Mat4::from_rotation_y(0.6), &part);
    let wall = ("wall", turned(block([3.0, 2.5, 0.1], [0.0, 1.25, -0.05])));
    let picture = |z| ("picture", turned(block([0.6, 0.4, 0.02], [0.0, 1.5, z])));
    assert_eq!(faults(&[wall.clone(), picture(0.02)]), NONE);
    assert_eq!(faults(&[wall.clone(), picture(0.11)]), ["floating picture 100"]);
    let shelf = ("shelf", turned(block([0.6, 0.02, 0.2], [0.0, 1.5, 0.11])));
    assert_eq!(faults(&[wall, shelf]), ["floating shelf 10"]);
}

#[test]
fn a_room_is_built_of_slabs_that_meet_but_furniture_keeps_out_of_them() {
    let turned = |part| posed(Mat4::from_rotation_y(0.6), &part);
    let north = block([6.0, 2.6, 0.1], [0.0, 1.3, -2.5]);
    let with = |more: &[(&'static str, Part)]| {
        let room = [
            ("north", north.clone()),
            ("west", block([0.1, 2.6, 5.0], [-3.0, 1.3, 0.0])),
            ("ceiling", block([6.0, 0.1, 5.0], [0.0, 2.6, 0.0])),
            ("door", block([0.14, 2.0, 0.9], [-3.0, 1.0, 0.0])),
            ("rug", block([2.5, 0.02, 2.0], [0.0, 0.01, 0.0])),
            ("stool", cube(0.4, [0.0, 0.2, 0.0])),
        ];
        faults(&Vec::from_iter(room.iter().chain(more).map(|(id, it)| (*id, turned(it.clone())))))
    };
    assert_eq!(with(&[]), NONE);
    let bed = ("bed", block([1.6, 0.25, 2.0], [1.5, 0.125, -1.5]));
    assert_eq!(with(&[bed]), ["overlap bed 50"]);
    assert_eq!(with(&[("twin", north.clone())]).len(), 1);
}
