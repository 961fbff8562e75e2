"""Speed beside the alternatives: each pair runs in turn, and the median ratio is reported.

envs/run python tests/benchmarks/speed.py [--rows N] [--json FILE] [--gpu]

The data is CIFAR-10N and news where TWOTAILS_DATA is set, and made up otherwise.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import torch
from joblib import cpu_count
from speed_audit import compare_audits, compare_calls, compare_embedding, time_idle_commands
from speed_data import write_images, write_texts
from speed_plain_audit import BACKBONE
from speed_training import compare_training, compare_vog
from tabulate import tabulate

from twotails.models.precision import choose_precision

CPU = torch.device("cpu")

# On a CPU with VNNI or bf16, and on a GPU.
TARGETS = {
    "train_vs_plain": (1.8, 3),
    "train_vs_floor": (0.9, 0.85),
    "vog_vs_single": (8, 100),
    "vog_vs_batched": (1.8, 2),
    "embed_vs_plain": (2.5, 3),
    "audit_vs_cleanlab": (2, 1),
    "small_audit_vs_cleanlab": (1.3, 1),
    "text_audit_vs_cleanlab": (2, 1),
    "call_vs_datalab": (1, 1),
}
PARTS = ("train", "vog", "resnet9", "embed", "audit", "small", "text", "call")
# A CPU takes this many times as long over a ResNet-9 as over the small CNN.
RESNET_COST = 30
ROWS = "the images of an audit. The small one has a fifth, and the texts and the call twice as many"


def measure(folder, rows, device, parts, rounds):
    """Ratios in which higher is faster, and the other figures."""
    write_images(folder / "images", rows)
    is_gpu, figures = device == "cuda", {}
    model, some = ("resnet9", rows) if is_gpu else ("small_cnn", min(rows, 4000))
    if "train" in parts:
        figures |= compare_training(folder, model, some, device, rounds)
    if "vog" in parts:
        figures |= compare_vog(folder, model, some // 2, device, rounds)
    if "resnet9" in parts and not is_gpu:
        few = max(some // RESNET_COST, 16)
        slow = compare_training(folder, "resnet9", 2 * few, device, rounds)
        slow |= compare_vog(folder, "resnet9", few // 2, device, rounds)
        figures |= {f"resnet9 {name}": value for name, value in slow.items()}
    if "embed" in parts:
        figures |= compare_embedding(folder, min(rows, 2560 if is_gpu else 96), device, rounds)
    if "audit" in parts:
        figures |= compare_audits("audit_vs_cleanlab", folder / "images", device)
        figures |= time_idle_commands(folder / "images", device)
    if "small" in parts:
        write_images(folder / "few", max(rows // 5, 100))
        figures |= compare_audits("small_audit_vs_cleanlab", folder / "few", device)
    if "text" in parts:
        write_texts(folder / "texts.csv", 2 * rows)
        figures |= compare_audits("text_audit_vs_cleanlab", folder / "texts.csv", device)
    if "call" in parts:
        figures |= compare_calls(folder, 2 * rows, device)
    return figures


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=5000, help=ROWS)
    parser.add_argument("--json", type=Path, metavar="FILE", help="write the ratios here")
    parser.add_argument("--gpu", action="store_true", help="run the GPU tests, then on the GPU")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--rounds", type=int, default=9, help="for all pairs but the whole audit")
    arguments = parser.parse_args()
    if arguments.rows < 100:
        parser.error("--rows must be 100 or more")
    if arguments.gpu:
        if not torch.cuda.is_available():
            sys.exit("--gpu needs a CUDA device, and torch finds none.")
        tests = Path(__file__).parents[1] / "unit/test_devices.py"
        subprocess.run([sys.executable, "-m", "pytest", "-q", "-n0", tests], check=True)
    torch.set_num_threads(cpu_count())
    with tempfile.TemporaryDirectory() as folder:
        device = "cuda" if arguments.gpu else "cpu"
        figures = measure(Path(folder), arguments.rows, device, arguments.parts, arguments.rounds)

    ratios = {name: figures.pop(name) for name in TARGETS if name in figures}
    lines = [
        (name, ratio, target, "met" if ratio >= target else "missed")
        for name, ratio in ratios.items()
        for target in [TARGETS[name][arguments.gpu]]
    ]
    name = torch.cpu.get_capabilities()["cpu_name"]
    precision = choose_precision("auto", CPU, BACKBONE)
    processor = f"{name} with {torch.backends.cpu.get_cpu_capability()}, embedding in {precision}"
    hardware = torch.cuda.get_device_name() if arguments.gpu else processor
    print(f"{hardware}, {cpu_count()} cores, torch {torch.__version__}, {arguments.rows:,} rows\n")
    print(tabulate(lines, ["", "ratio", "target", ""], floatfmt=".2f"), end="\n\n")
    print(tabulate(figures.items(), floatfmt=".5g"))
    if arguments.json:
        arguments.json.write_text(json.dumps({"processor": hardware} | ratios, indent=2) + "\n")


if __name__ == "__main__":
    main()
