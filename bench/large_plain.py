"""The side of `large.py` that does without geoseg-rs: the image, plain I/O and the peer."""

import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice, product
from os import cpu_count
from pathlib import Path

import dask.array as da
import imagecodecs
import numpy as np
import tifffile
import zarr

CHUNK, VOLUME_SIDE = (64, 256, 256), 1024
TILE, SLIDE_WIDTH = (512, 512), 32_768
BLOCKS = {2: (4096, 4096), 3: (64, 512, 512)}
KINDS = 7
"""So many chunks are drawn, and repeated."""


def cells(shape, seed):
    """Return where the objects are: blobs some 20 pixels wide, on a tenth of the area."""
    phases = np.random.default_rng(seed).uniform(0, 6, len(shape))
    waves = [
        np.sin(at / 11 + phase)
        for at, phase in zip(np.ogrid[tuple(map(slice, shape))], phases, strict=True)
    ]
    return sum(waves) > 0.5 * len(shape) + 0.1


def scene(shape, seed):
    """Return 12-bit pixels with shot noise."""
    light = np.where(cells(shape, seed), 2500, 300)
    return np.random.default_rng(seed).poisson(light).astype(np.uint16)


def draw(path, layout, gigabytes):
    pixels = float(gigabytes) * 1e9 / 2
    if layout == "zarr":
        shape = (CHUNK[0] * max(round(pixels / VOLUME_SIDE**2 / CHUNK[0]), 1), *[VOLUME_SIDE] * 2)
        draw_volume(Path(path), shape)
    else:
        shape = (TILE[0] * max(round(pixels / SLIDE_WIDTH / TILE[0]), 1), SLIDE_WIDTH)
        encode = imagecodecs.deflate_encode if layout == "tiff" else bytes
        tiles = [encode(scene(TILE, seed).tobytes()) for seed in range(KINDS)]
        write_slide(path, shape, np.uint16, tiles, "zlib" if layout == "tiff" else None)
    print(2 * np.prod(shape) / 1e9)


def draw_volume(path, shape):
    group = zarr.open_group(path, mode="w-")
    axes = [{"name": name, "type": "space"} for name in "zyx"]
    scales = {"axes": axes, "datasets": [{"path": "0"}]}
    group.attrs["ome"] = {"version": "0.5", "multiscales": [scales]}
    array = group.create_array("0", shape=shape, dtype=np.uint16, chunks=CHUNK)
    places = list(np.ndindex(array.cdata_shape))
    files = [path.joinpath("0", "c", *map(str, place)) for place in places]
    for number, (place, file) in enumerate(zip(places, files, strict=True)):
        if number < KINDS:
            array.blocks[place] = scene(CHUNK, number)
        else:
            file.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(files[number % KINDS], file)


def write_slide(path, shape, dtype, tiles, compression):
    data = islice(cycle(tiles), shape[0] * shape[1] // (TILE[0] * TILE[1]))
    layout = {"tile": TILE, "compression": compression, "bigtiff": True}
    tifffile.imwrite(path, data, shape=shape, dtype=dtype, **layout)


def opened(path):
    """Return the image as a Dask array, in blocks of 32 MB."""
    if path.endswith(".zarr"):
        return da.from_zarr(path, "0", chunks=BLOCKS[3])
    with tifffile.TiffFile(path) as tiff:
        page = tiff.pages.first
        places = np.reshape([page.dataoffsets, page.databytecounts], (2, *page.chunked))
        decode, shape = page.decode, page.shape

    # tifffile's own Zarr store is slower, which would flatter us.
    def read(block_info):
        (top, bottom), (left, right) = block_info[None]["array-location"]
        block = np.empty((bottom - top, right - left), np.uint16)
        with Path(path).open("rb") as file:
            for y, x in product(range(top, bottom, TILE[0]), range(left, right, TILE[1])):
                offset, count = places[:, y // TILE[0], x // TILE[1]]
                file.seek(offset)
                tile = decode(file.read(count), 0)[0].reshape(TILE)
                block[y - top :, x - left :][: TILE[0], : TILE[1]] = tile
        return block

    chunks = da.core.normalize_chunks(BLOCKS[2], shape)
    return da.map_blocks(read, chunks=chunks, meta=np.empty((0, 0), np.uint16))


def copy(path, output):
    """Read every block twice, and write a ready mask with our codec, but with no pyramid."""
    image = opened(path)
    for _ in range(2):
        image.map_blocks(
            lambda block: block[(slice(1),) * block.ndim].copy(), chunks=(1,) * image.ndim
        ).compute()
    if output.endswith(".zarr"):
        block = cells(image.chunksize, 0) * np.uint8(255)
        codec = zarr.codecs.BloscCodec(cname="zstd", clevel=1, shuffle="bitshuffle")
        array = zarr.create_array(
            output,
            shape=image.shape,
            dtype=np.uint8,
            chunks=block.shape,
            compressors=codec,
            config={"write_empty_chunks": True},
        )
        da.map_blocks(lambda: block, chunks=image.chunks, meta=block[:0]).store(array, lock=False)
    else:
        tile = cells(TILE, 0) * np.uint8(255)
        with ThreadPoolExecutor(cpu_count()) as pool:
            count = image.size // tile.size
            tiles = pool.map(lambda _: imagecodecs.zlibng_encode(tile, level=1), range(count))
            write_slide(output, image.shape, np.uint8, tiles, "zlib")


def otsu(path):
    from skimage.filters import threshold_otsu

    counts, edges = da.histogram(opened(path), bins=2**16, range=(0, 2**16))
    print(threshold_otsu(hist=(counts.compute(), edges[:-1])))


if __name__ == "__main__":
    {"draw": draw, "copy": copy, "otsu": otsu}[sys.argv[1]](*sys.argv[2:])
