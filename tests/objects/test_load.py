import sys

import mujoco
import numpy as np
import plyfile
import pytest
import trimesh
from scipy.spatial import Delaunay

import labkit as lk
from labkit.binpick import Heap, load_objects, prepare
from labkit.errors import BackendError, FileError, UnknownNameError

SIZE = (0.04, 0.03, 0.05)
OBJ = trimesh.creation.box(SIZE).export(file_type="obj")
STL = trimesh.creation.box(SIZE).export(file_type="stl")
ASCII_STL = trimesh.creation.box(SIZE).export(file_type="stl_ascii")
PLY = trimesh.creation.box(SIZE).export(file_type="ply")
ASCII_PLY = trimesh.creation.box(SIZE).export(file_type="ply", encoding="ascii")
CLOUD = trimesh.PointCloud(trimesh.creation.box(SIZE).vertices).export(file_type="ply")


def size(thing):
    return np.ptp(thing.hull, axis=0)


def test_a_folder_may_mix_scans_and_meshes_among_other_files(tmp_path, write_scan):
    write_scan(tmp_path / "scan")
    (tmp_path / "google/meshes").mkdir(parents=True)
    for name, content in {
        "a.obj": OBJ,
        "a.stl": ASCII_STL,
        "Bü b.OBJ": OBJ,
        "google/meshes/model.obj": OBJ,
        "._a.obj": "\0",
        "notes.txt": "",
    }.items():
        (tmp_path / name).write_text(content)
    objects = load_objects(tmp_path)
    assert list(objects) == ["Bü b", "a.obj", "a.stl", "google", "scan"]
    for thing in objects.values():
        np.testing.assert_allclose(
            [size(thing), np.ptp(thing.surface().vertices, axis=0)], [SIZE, SIZE], atol=1e-7
        )
    assert len(objects["scan"].parts) == 2
    assert list(load_objects(tmp_path / "scan")) == ["scan"] and list(load_objects(tmp_path / "a.stl")) == [
        "a"
    ]
    with pytest.raises(UnknownNameError, match="Did you mean 'scan'"):
        load_objects(tmp_path, names=["scam"])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("bom.obj", OBJ.replace("\n", "\r\n").encode("utf-8-sig")),
        ("wide.obj", OBJ.encode("utf-16")),
        ("tabs.obj", OBJ.replace(" ", "\t").replace("\n", " # é\n  ").encode("cp1252")),
        ("binary.stl", STL),
        ("padded.stl", STL + b"\r\n"),
        ("binary.ply", PLY),
        ("named.ply", PLY.replace(b"comment", "comment Zoë".encode("cp1252")) + b"\n"),
        ("windows.PLY", b"\xef\xbb\xbf" + ASCII_PLY.replace(b"\n", b" \r\n")),
        ("spaced.ply", ASCII_PLY.replace(b"comment", b"comment end_header").replace(b"\n", b"\n\n")),
        ("solid_header.stl", b"solid" + STL[5:]),
        ("shouting.stl", ASCII_STL.upper().encode("utf-16")),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_meshes_load_as_people_save_them(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    (thing,) = load_objects(tmp_path).values()
    assert prepare(thing).mass == pytest.approx(300 * np.prod(SIZE))


def test_an_objs_negative_indices_count_back_from_their_own_line(tmp_path):
    triangles = trimesh.creation.box(SIZE).triangles
    lines = ["# from C:\\models\\"]
    for triangle in triangles:
        lines += [f"v {x} {y} {z}\nvt {x} {y}" for x, y, z in triangle]
        lines.append("f -3/-3 -2/-2 \\\n -1/-1")
    (tmp_path / "box.obj").write_text("\n".join(lines))
    surface = load_objects(tmp_path)["box"].surface()
    np.testing.assert_allclose(surface.vertices[surface.faces], triangles)
    np.testing.assert_allclose(surface.uv[surface.faces], triangles[..., :2])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("empty.obj", b"", "no vertices"),
        ("short.obj", OBJ[: OBJ.index("\nf ")].encode(), "cut short"),
        ("word.obj", OBJ.replace("0.01500000", "0,015", 1).encode(), "0,015.* is not three numbers"),
        ("nan.obj", OBJ.replace("0.01500000", "nan", 1).encode(), "NaN"),
        ("far.obj", OBJ.replace("0.01500000", "1e308").encode(), "beyond 1e"),
        ("index.obj", (OBJ + "\nf 1 2 99").encode(), "vertices that it does not have"),
        ("from_zero.obj", (OBJ + "\nf 1 2 0").encode(), "the first is number 1"),
        ("too_far_back.obj", (OBJ + "\nf -1 -2 -9").encode(), "vertices that it does not have"),
        ("negative.ply", ASCII_PLY.replace(b"\n3 1 3 0", b"\n3 1 3 -1"), "vertices that it does not have"),
        ("flat.obj", b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3", "flat"),
        ("pointer.obj", b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        ("short.ply", PLY[:-20], "early end"),
        ("short_text.ply", ASCII_PLY[:-17], "early end"),
        ("huge.ply", PLY.replace(b"vertex 8", b"vertex 8000000000000"), "cut short"),
        ("index.ply", ASCII_PLY.replace(b"\n3 1 3 0", b"\n3 1 3 99"), "vertices that it does not have"),
        ("empty.ply", b"", "not a PLY mesh"),
        ("cloud.ply", CLOUD, "holds a point cloud"),
        ("splats.ply", CLOUD.replace(b"end_header", b"property float rot_0\nend_header"), "Gaussian splats"),
        ("short.stl", STL[:-70], "cut short"),
        ("short_text.stl", ASCII_STL[:900].encode(), "cut short"),
        ("noise.stl", np.random.default_rng(0).bytes(999), "not an STL"),
    ],
    ids=lambda value: value if isinstance(value, str) and "." in value[-4:] else "",
)
def test_a_damaged_mesh_is_named(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(FileError, match=f"{name}.*{message}"):
        load_objects(tmp_path)


@pytest.mark.parametrize("file", ["model.xml", "model.obj", "model_collision_1.obj"])
@pytest.mark.parametrize("harm", ["cut", "lost"])
def test_a_damaged_scan_is_named(tmp_path, write_scan, file, harm):
    path = write_scan(tmp_path / "scan") / file
    path.unlink() if harm == "lost" else path.write_bytes(path.read_bytes()[:150])
    with pytest.raises(FileError, match=file):
        load_objects(tmp_path)


def test_an_empty_or_missing_folder_is_named(tmp_path):
    with pytest.raises(FileError, match="no objects in"):
        load_objects(tmp_path)
    with pytest.raises(FileError, match="absent"):
        load_objects(tmp_path / "absent")


def test_millimetres_are_noticed_and_an_unclear_unit_is_asked_for(tmp_path, write_scan, caplog):
    trimesh.creation.box(np.multiply(SIZE, 1000)).export(tmp_path / "part.stl")
    write_scan(tmp_path / "scan", scale=1000)
    for thing in load_objects(tmp_path).values():
        np.testing.assert_allclose([size(thing), np.ptp(thing.surface().vertices, axis=0)], [SIZE, SIZE])
    assert caplog.text.count("millimetres") == 2
    trimesh.creation.box(np.multiply(SIZE, 100)).export(tmp_path / "cm.obj")
    with pytest.raises(FileError, match="--units"):
        load_objects(tmp_path / "cm.obj")
    thing = load_objects(tmp_path / "cm.obj", units="cm")["cm"]
    Heap((thing,), [np.eye(4)]).save(tmp_path / "heap.json")
    np.testing.assert_allclose(size(Heap.load(tmp_path / "heap.json").objects[0]), SIZE)


def test_a_concave_mesh_is_decomposed_once(tmp_path, monkeypatch):
    pytest.importorskip("vhacdx")
    monkeypatch.setattr("labkit.objects._decompose._VHACD", {"maxConvexHulls": 12, "resolution": 8000})
    trimesh.creation.annulus(25, 40, 20).export(tmp_path / "ring.stl")
    first = load_objects(tmp_path / "ring.stl")["ring"]
    inside = np.any(
        [
            Delaunay(part).find_simplex([(0, 0, 0), (0.033, 0.002, 0.003)]) >= 0
            for part in prepare(first).parts
        ],
        axis=0,
    )
    assert inside.tolist() == [False, True]

    monkeypatch.setitem(sys.modules, "vhacdx", None)
    again = load_objects(tmp_path / "ring.stl")["ring"]
    np.testing.assert_array_equal(np.concatenate(again.parts), np.concatenate(first.parts))
    (cached,) = (tmp_path / "cache").rglob("*.npz")
    cached.write_bytes(cached.read_bytes()[:200])
    with pytest.raises(BackendError, match="pip install vhacdx"):
        load_objects(tmp_path / "ring.stl")


def test_a_real_scan_is_seen_where_it_collides(scans_folder):
    name = "Cole_Hardware_Mug_Classic_Blue"
    mug = prepare(load_objects(scans_folder, names=[name])[name])
    heap = Heap((mug,), [lk.geometry.pose(None, (0, 0, 0.1))])
    seen, colliding = (
        lk.capture(heap.scene(looks=looks), "top", 160, backend="rays") for looks in (True, False)
    )
    a, b = seen.mask(body=name), colliding.mask(body=name)
    assert (a & b).sum() > 0.85 * (a | b).sum() > 100
    red, _, blue = seen.rgb[a].mean(axis=0)
    assert blue > red


def test_a_binary_ply_may_mix_triangles_and_quadrilaterals(tmp_path):
    corners = [(0, 0, 0), (0.06, 0, 0), (0.06, 0.06, 0), (0, 0.06, 0), (0, 0, 0.05)]
    polygons = [([3, 2, 1, 0],), ([0, 1, 4],), ([1, 2, 4],), ([2, 3, 4],), ([3, 0, 4],)]
    elements = [
        plyfile.PlyElement.describe(np.array(corners, [(axis, "f4") for axis in "xyz"]), "vertex"),
        plyfile.PlyElement.describe(np.array(polygons, [("vertex_index", "O")]), "face"),
    ]
    plyfile.PlyData(elements, byte_order=">").write(tmp_path / "pyramid.ply")
    surface = load_objects(tmp_path)["pyramid"].surface()
    assert trimesh.Trimesh(surface.vertices, surface.faces).volume == pytest.approx(0.06**2 * 0.05 / 3)


def test_clouds_and_second_copies_beside_a_mesh_are_left_out_with_a_notice(tmp_path, caplog):
    for name, content in {"a.stl": STL, "a.ply": PLY, "b.ply": PLY, "points.ply": CLOUD}.items():
        (tmp_path / name).write_bytes(content)
    assert list(load_objects(tmp_path)) == ["a", "b"]
    assert (
        "a.ply is left out" in caplog.text and "points.ply is left out: it holds a point cloud" in caplog.text
    )


def top_seen_by_mujoco(thing):
    """The height of the surface that faces up, in a model that the user compiles."""
    spec = mujoco.MjSpec()
    spec.worldbody.add_camera(name="top", pos=(0.003, 0.001, 0.5), fovy=5)
    Heap((thing,), [lk.geometry.pose(None, (0, 0, 0.1))]).add_to(spec)
    return 0.5 - lk.capture(lk.Scene(spec.compile()), "top", 9, 9, backend="rays").depth[4, 4]


@pytest.mark.parametrize("suffix", ["stl", "obj", "ply"])
def test_a_mesh_that_is_wound_inward_is_seen_from_outside(tmp_path, suffix, caplog):
    cube = trimesh.creation.box([0.05] * 3)
    cube.invert()
    cube.export(tmp_path / f"cube.{suffix}")
    thing = load_objects(tmp_path)["cube"]
    assert "is wound inward" in caplog.text
    assert top_seen_by_mujoco(thing) == pytest.approx(0.125, abs=1e-4)


def test_a_scan_that_its_model_mirrors_is_seen_from_outside(tmp_path, write_scan):
    model = write_scan(tmp_path / "scan") / "model.xml"
    model.write_text(model.read_text().replace("<mesh ", '<mesh scale="-1 1 1" '))
    assert top_seen_by_mujoco(load_objects(tmp_path)["scan"]) == pytest.approx(0.125, abs=1e-4)
