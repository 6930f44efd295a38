import json
import struct

import laspy
import numpy as np
import pye57
import pytest
import trimesh
from PIL import Image
from pypcd4 import Encoding, PointCloud
from scipy.spatial import cKDTree
from scipy.spatial.transform import Rotation

from roomwright.errors import InputError
from roomwright.scan import limits
from roomwright.scan.formats import frames, text
from roomwright.scan.read import cloud_of, cloud_of_mesh, is_frames, read_cloud
from scanned_rooms import bedroom, box, mesh_of, write_frames

POINTS = np.random.default_rng(0).uniform(-3, 3, (400, 3)).round(3)
COLOURS = np.random.default_rng(1).integers(0, 256, (400, 3)).astype(np.uint8)


def write_ply(path, encoding="binary"):
    path.write_bytes(trimesh.PointCloud(POINTS, COLOURS).export(file_type="ply", encoding=encoding))


def write_las(path, points=POINTS):
    las = laspy.create(point_format=2)
    las.header.scales, las.header.offsets = [0.001] * 3, points[0].round()
    las.x, las.y, las.z = points.T
    las.red, las.green, las.blue = COLOURS.T.astype(np.uint16) * 257
    las.write(path)


def write_pcd(path, encoding):
    rows = np.column_stack([POINTS.astype(np.float32), PointCloud.encode_rgb(COLOURS)])
    PointCloud.from_xyzrgb_points(rows).save(path, encoding)


def write_e57(path):
    """Two stations, each with half of the points in a frame of its own."""
    with pye57.E57(str(path), "w") as file:
        for half, degrees, place in ((slice(200), 40, [1.0, 2, 3]), (slice(200, None), -110, [-5.0, 0, 1])):
            rotation = Rotation.from_euler("z", degrees, degrees=True)
            fields = ["cartesianX", "cartesianY", "cartesianZ", "colorRed", "colorGreen", "colorBlue"]
            columns = [*rotation.inv().apply(POINTS[half] - place).T.copy(), *COLOURS[half].T.copy()]
            station = dict(zip(fields, columns, strict=True))
            file.write_scan_raw(station, rotation=np.roll(rotation.as_quat(), 1), translation=np.array(place))


def lines(pattern):
    rows = zip(POINTS, COLOURS, strict=True)
    return [pattern.format(n=n, x=x, y=y, z=z, r=r, g=g, b=b) for n, ((x, y, z), (r, g, b)) in enumerate(rows)]


def write_pts(path):
    rows = lines("{x} {y} {z} -{n} {r} {g} {b}")
    path.write_text("\n".join(["150", *rows[:150], "250", *rows[150:], ""]))


WRITERS = {
    "binary.ply": write_ply,
    "ascii.ply": lambda path: write_ply(path, "ascii"),
    "Küche 1.PLY": write_ply,
    "stations.e57": write_e57,
    "plain.las": write_las,
    "packed.laz": write_las,
    "binary.pcd": lambda path: write_pcd(path, Encoding.BINARY),
    "packed.pcd": lambda path: write_pcd(path, Encoding.BINARY_COMPRESSED),
    "stations.pts": write_pts,
    "points.glb": lambda path: trimesh.PointCloud(POINTS, COLOURS).export(path),
}


@pytest.mark.parametrize("name", WRITERS)
def test_each_format_gives_its_points_and_colours(tmp_path, name):
    WRITERS[name](tmp_path / name)
    cloud = read_cloud(tmp_path / name)
    assert cloud.points.dtype == np.float64
    assert cloud.points == pytest.approx(POINTS, abs=1e-5)
    assert (cloud.colours == COLOURS).all()


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize(("share", "cause"), [(0, "empty"), (0.02, "cut short|no points"), (0.6, "cut short")])
def test_an_empty_or_truncated_file_is_refused(tmp_path, name, share, cause):
    WRITERS[name](path := tmp_path / name)
    path.write_bytes((whole := path.read_bytes())[: int(share * len(whole))])
    with pytest.raises(InputError, match=f"^cannot read .*{name}: .*({cause}).*$"):
        read_cloud(path)


def test_a_ply_as_pcl_writes_it(tmp_path):
    header = "ply\nformat binary_little_endian 1.0\ncomment Küche\nelement vertex 400\n"
    header += "property double x\nproperty double y\nproperty double z\n"
    header += "element face 0\nelement camera 1\nproperty float focal\nend_header\n"
    (tmp_path / "a.ply").write_bytes(header.encode("latin-1") + POINTS.tobytes() + bytes(4))
    assert (read_cloud(tmp_path / "a.ply").points == POINTS).all()


def test_an_obj_from_a_windows_editor(tmp_path):
    (tmp_path / "a.obj").write_bytes(b"\xef\xbb\xbfv 1 2 3\r\n# K\xfcche\r\nv 4 5 6\r\n")
    assert read_cloud(tmp_path / "a.obj").points.tolist() == [[1, 2, 3], [4, 5, 6]]


def test_ascii_pcd(tmp_path):
    header = "VERSION 0.7\nFIELDS x y z rgb\nSIZE 4 4 4 4\nTYPE F F F U\nCOUNT 1 1 1 1\nWIDTH 3\nHEIGHT 1\n"
    (tmp_path / "a.pcd").write_text(f"{header}POINTS 3\nDATA ascii\n1 2 3 16711680 \nnan nan nan 0\n4 5 6 255\n")
    cloud = read_cloud(tmp_path / "a.pcd")
    assert cloud.points.tolist() == [[1, 2, 3], [4, 5, 6]]
    assert cloud.colours.tolist() == [[255, 0, 0], [0, 0, 255]]


def test_survey_coordinates_keep_their_millimetres(tmp_path):
    write_las(tmp_path / "a.laz", points := POINTS + np.array([650_000, 5_400_000, 310]))
    assert read_cloud(tmp_path / "a.laz").points == pytest.approx(points, abs=1e-6)


@pytest.mark.parametrize(
    ("header", "pattern"),
    [
        ("", "{x} {y} {z} {r} {g} {b}"),
        ("\ufeff", "{x}\t{y}\t{z}\t{r}\t{g}\t{b}\r"),
        ("//X,Y,Z,R,G,B\n", "{x},{y},{z},{r},{g},{b}"),
        ("Flat 3, scanned 2026\n\n", "{x}, {y}, {z}, {r}, {g}, {b}, 0.5, -0.5, 0.7"),
        ('"Id";"Y [m]";"X [m]";"Z [m]";"Red";"Green";"Blue"\n', "{n};{y};{x};{z};{r};{g};{b};"),
        ("", "P{n} {x} {y} {z} 0.25 {r} {g} {b} wall"),
        ("Note;X;Y;Z;R;G;B\n", ";{x};{y};{z};{r};{g};{b}"),
        ("Name,X,Y,Z,R,G,B\nnone,m,m,m,8 bits,8 bits,8 bits\n", '"hall, left",{x},{y},{z},{r},{g},{b}'),
        ("Point name,X,Y,Z,R,G,B\n", "corner {n},{x},{y},{z},{r},{g},{b}"),
    ],
)
def test_text_as_people_export_it(tmp_path, monkeypatch, header, pattern):
    monkeypatch.setattr(text, "BLOCK", 4000)
    (tmp_path / "a.xyz").write_text(header + "\n".join(lines(pattern)), encoding="utf-8")
    cloud = read_cloud(tmp_path / "a.xyz")
    assert (cloud.points == POINTS).all()
    assert (cloud.colours == COLOURS).all()


@pytest.mark.parametrize("separator", [";", " ", "\t"])
def test_decimal_commas(tmp_path, separator):
    (tmp_path / "a.xyz").write_text("1,5 -2,25 3\n4 5,5 6,75\n".replace(" ", separator))
    assert read_cloud(tmp_path / "a.xyz").points.tolist() == [[1.5, -2.25, 3], [4, 5.5, 6.75]]


def test_normals_are_not_colours(tmp_path):
    (tmp_path / "a.xyz").write_text("1 2 3 0 0 1\n4 5 6 1 0 0\n")
    assert read_cloud(tmp_path / "a.xyz").colours is None


def test_a_broken_line_is_quoted(tmp_path):
    (tmp_path / "a.xyz").write_text("1 2 3\n4 five 6\n7 8 9\n")
    with pytest.raises(InputError, match="4 five 6"):
        read_cloud(tmp_path / "a.xyz")


def test_splats_give_their_solid_centres(tmp_path):
    names = ["x", "y", "z", "f_dc_0", "f_dc_1", "f_dc_2", "opacity", "scale_0", "scale_1", "scale_2"]
    rows = np.float32([[n, 1, 2, 1.78, 0, -1.78, 3, -4, -4, -6] for n in range(5)])
    rows[1, 6], rows[3, 7] = -4, 1  # one is faint and one is huge
    header = "".join(f"property float {name}\n" for name in names)
    header = f"ply\nformat binary_little_endian 1.0\nelement vertex 5\n{header}end_header\n"
    (tmp_path / "a.ply").write_bytes(header.encode() + rows.tobytes())
    cloud = read_cloud(tmp_path / "a.ply")
    assert cloud.points[:, 0].tolist() == [0, 2, 4]
    assert cloud.colours[0].tolist() == [255, 128, 0]


@pytest.mark.parametrize("suffix", ["ply", "obj", "glb"])
def test_a_mesh_is_sampled_on_its_surface(tmp_path, suffix):
    mesh = trimesh.creation.box((4, 3, 2))
    mesh.visual.vertex_colors = np.where(mesh.vertices[:, 2:] > 0, [255, 0, 0], [0, 0, 255])
    mesh.export(tmp_path / f"a.{suffix}")
    cloud = read_cloud(tmp_path / f"a.{suffix}")
    assert np.allclose(np.abs(cloud.points / (2, 1.5, 1)).max(axis=1), 1)
    assert np.mean(top := cloud.points[:, 2] > 0.9999) == pytest.approx(12 / 52, abs=0.002)
    assert (cloud.colours[top, 0] >= 254).all()


def test_a_glb_places_its_parts_and_reads_their_textures(tmp_path):
    mesh, scene = trimesh.creation.box(), trimesh.Scene()
    mesh.visual = trimesh.visual.TextureVisuals(np.full((8, 2), 0.5), image=Image.new("RGB", (2, 2), (10, 200, 30)))
    scene.add_geometry(mesh, transform=trimesh.transformations.translation_matrix((5, 0, 0)))
    scene.export(tmp_path / "a.glb")
    cloud = read_cloud(tmp_path / "a.glb")
    assert cloud.points.mean(axis=0) == pytest.approx((5, 0, 0), abs=0.01)
    assert np.abs(cloud.colours - np.array([10, 200, 30])).max() <= 1
    assert cloud.usual_up == "y"


def test_a_mesh_gives_the_same_dense_points_in_any_unit():
    vertices, triangles = mesh_of(bedroom())
    metres, millimetres = (cloud_of_mesh(vertices * scale, triangles).points for scale in (1, 1000))
    assert np.allclose(millimetres / 1000, metres)
    assert cKDTree(metres, balanced_tree=False).query(vertices[-8:] + 0.001)[0].max() < 0.03


def test_faces_must_name_vertices():
    vertices, triangles = mesh_of(box((0, 0, 0), (1, 1, 1)))
    with pytest.raises(InputError, match="faces"):
        cloud_of_mesh(vertices[:5], triangles)


def test_what_is_no_measurement_is_dropped():
    junk = [[np.nan, 0, 0], [np.inf, 1, 1], [4000, 0, 0], [3e38, 0, 0], [0, 0, 0], [0, 0, 0]]
    cloud = cloud_of(np.vstack([junk, POINTS]), np.vstack([COLOURS[:6], COLOURS]))
    assert (cloud.points == POINTS).all()
    assert (cloud.colours == COLOURS).all()


def test_a_far_minority_is_dropped_but_the_house_next_door_is_not():
    survey = POINTS + np.array([650_000, 5_400_000, 310])
    assert (cloud_of(np.vstack([POINTS[:60], survey])).points == survey).all()
    assert len(cloud_of(np.vstack([POINTS[:60] + 50, POINTS])).points) == 460


def pcd_header(points, count=1, data="binary_compressed"):
    fields = f"FIELDS x y z more\nSIZE 4 4 4 8\nTYPE F F F F\nCOUNT 1 1 1 {count}\n"
    return f"VERSION 0.7\n{fields}WIDTH {points}\nHEIGHT 1\nPOINTS {points}\nDATA {data}\n".encode()


def gltf(vertices, copies=1, **more):
    mesh = {"primitives": [{"attributes": {"POSITION": 0}}]}
    return json.dumps({"accessors": [{"count": vertices}], "meshes": [mesh], "nodes": [{"mesh": 0}] * copies, **more})


PLY = "ply\nformat ascii 1.0\nelement vertex {}\nproperty float x\nelement face {}\nend_header\n"
BOASTS = {
    "points.ply": (PLY.format(900_000_000, 0).encode(), "900,000,000 points, and the limit is 100,000,000"),
    "faces.ply": (PLY.format(9, 90_000_000).encode(), "90,000,000 faces"),
    "points.pts": (b"900000000\n1 2 3\n", "900,000,000 points"),
    "one line.xyz": (b"1 2 3 " * 200_000, "a line has over"),
    "points.pcd": (pcd_header(900_000_000), "900,000,000 points"),
    "fields.pcd": (pcd_header(9, 10**9), "numbers to a point"),
    "unpacked.pcd": (pcd_header(9_000_000, 4000), "bytes when unpacked"),
    "packed.pcd": (pcd_header(9) + struct.pack("<II", 4, 2**32 - 1) + bytes(4), "another size"),
    "array.gltf": (gltf(10**10).encode(), "10,000,000,000 points"),
    "copies.gltf": (gltf(10**6, 500).encode(), "500,000,000 points"),
    "draco.gltf": (gltf(9, extensionsRequired=["KHR_draco_mesh_compression"]).encode(), "export it uncompressed"),
}


@pytest.mark.parametrize("name", BOASTS)
def test_what_a_file_announces_is_checked_before_it_is_unpacked(tmp_path, name):
    (tmp_path / name).write_bytes(BOASTS[name][0])
    with pytest.raises(InputError, match=BOASTS[name][1]):
        read_cloud(tmp_path / name)


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize(("limit", "unit"), [("POINTS", "points"), ("BYTES", "bytes")])
def test_each_format_keeps_the_limits(tmp_path, monkeypatch, name, limit, unit):
    WRITERS[name](tmp_path / name)
    monkeypatch.setattr(limits, limit, 399)
    with pytest.raises(InputError, match=f"{unit}, and the limit is 399"):
        read_cloud(tmp_path / name)


@pytest.mark.parametrize("field", ["start of points", "records", "points", "chunk size", "chunks"])
def test_a_damaged_laz_header_takes_neither_the_memory_nor_the_process(tmp_path, field):
    write_las(path := tmp_path / "a.laz")
    data = bytearray(path.read_bytes())
    (table,) = struct.unpack_from("<q", data, *struct.unpack_from("<I", data, 96))
    places = {"start of points": 96, "records": 100, "points": 107, "chunk size": 293, "chunks": table + 4}
    struct.pack_into("<I", data, places[field], 4_000_000_000)
    path.write_bytes(data)
    with pytest.raises(InputError, match=r"damaged|limit"):
        read_cloud(path)


@pytest.mark.parametrize("name", ["ascii.ply", "stations.pts"])
def test_windows_line_ends_and_a_byte_order_mark(tmp_path, name):
    WRITERS[name](path := tmp_path / name)
    path.write_text(path.read_text(), "utf-8-sig", newline="\r\n")
    assert read_cloud(path).points == pytest.approx(POINTS, abs=1e-5)


def test_a_text_far_too_long_is_refused_by_its_size(tmp_path, monkeypatch):
    monkeypatch.setattr(text, "BLOCK", 600)
    monkeypatch.setattr(limits, "POINTS", 1000)
    (tmp_path / "a.xyz").write_text("1 2 3\n" * 5000)
    with pytest.raises(InputError, match=r"5,\d00 points or so"):
        read_cloud(tmp_path / "a.xyz")


def test_a_big_endian_ply(tmp_path):
    header = "ply\nformat binary_big_endian 1.0\nelement vertex 400\n"
    header += "property float64 x\nproperty float64 y\nproperty float64 z\nend_header\n"
    (tmp_path / "a.ply").write_bytes(header.encode() + POINTS.astype(">f8").tobytes())
    assert (read_cloud(tmp_path / "a.ply").points == POINTS).all()


@pytest.mark.parametrize(
    ("name", "cause"), [("gone.ply", "No such file"), ("a.dwg", "one of .ply"), ("", "intrinsics")]
)
def test_what_is_no_scan(tmp_path, name, cause):
    (tmp_path / "a.dwg").write_text("drawing")
    with pytest.raises(InputError, match=cause):
        read_cloud(tmp_path / name)


def test_rgbd_frames(tmp_path):
    assert not is_frames(tmp_path)
    write_frames(tmp_path)
    assert is_frames(tmp_path)
    cloud = read_cloud(tmp_path)
    assert len(cloud.photographs) == 1  # the other lost its pose
    assert cloud.points.min(axis=0) == pytest.approx((3, 2 - 1.55, 1.5 - 1.15))
    assert cloud.points.max(axis=0) == pytest.approx((3, 2 + 1.55, 1.5 + 1.15))
    assert (cloud.colours == (200, 10, 10)).all()
    (tmp_path / "pose/1.txt").unlink()
    with pytest.raises(InputError, match=r"pose/1\.txt is missing"):
        read_cloud(tmp_path)


@pytest.mark.parametrize("name", ["depth/0.png", "color/0.png", "pose/0.txt", "intrinsics.txt"])
def test_a_damaged_frame_is_named(tmp_path, name):
    write_frames(tmp_path)
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:60])
    with pytest.raises(InputError, match=name):
        read_cloud(tmp_path)


def test_long_recordings_are_skimmed_up_to_a_limit(tmp_path, monkeypatch):
    write_frames(tmp_path)
    (tmp_path / "pose/1.txt").write_text((tmp_path / "pose/0.txt").read_text())
    monkeypatch.setattr(frames, "MOST_READ", 1)
    cloud = read_cloud(tmp_path)
    assert (len(cloud.points), len(cloud.photographs)) == (24 * 32, 2)
    monkeypatch.setattr(limits, "FRAMES", 1)
    with pytest.raises(InputError, match="2 frames"):
        read_cloud(tmp_path)


def test_every_sample_file_loads(shared):
    counts = {path.name: len(read_cloud(path).points) for path in (shared / "scans/formats").iterdir()}
    assert len(counts) >= 10
    assert (counts["diamond.xyz"], counts["simple.laz"], counts["ColouredCubeFloat.e57"]) == (6, 1065, 7680)
    assert read_cloud(shared / "scans/formats/diamond.xyz").colours is None
