"""The usual alternative to an audit: a transformers loop, logistic regression and cleanlab.

python speed_plain_audit.py IMAGES DEVICE FLAGGED.json
"""

import json
import sys
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from transformers import AutoImageProcessor, AutoModel

BACKBONE = "facebook/dinov2-small"


def load(device):
    """The same model and input size as twotails takes on this device."""
    side = 154 if device == "cpu" else 224
    size = {"height": side, "width": side}
    processor = AutoImageProcessor.from_pretrained(BACKBONE, size=size, do_center_crop=False)
    return processor, AutoModel.from_pretrained(BACKBONE).to(device).eval()


@torch.inference_mode()
def embed(processor, model, files):
    size, pieces = 32 if model.device.type == "cpu" else 128, []
    for start in range(0, len(files), size):
        images = [Image.open(file).convert("RGB") for file in files[start : start + size]]
        inputs = processor(images=images, return_tensors="pt").to(model.device)
        pieces.append(model(**inputs).pooler_output.cpu().numpy())
    return np.concatenate(pieces)


def main(images, device, flagged):
    from cleanlab.filter import find_label_issues
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import cross_val_predict
    from sklearn.preprocessing import normalize

    files = sorted(Path(images).glob("*/*.png"))
    labels = np.unique([file.parent.name for file in files], return_inverse=True)[1]
    features = embed(*load(device), files)
    model, unit = LogisticRegression(max_iter=1000), normalize(features - features.mean(axis=0))
    probabilities = cross_val_predict(model, unit, labels, cv=5, method="predict_proba")
    suspects = np.flatnonzero(find_label_issues(labels, probabilities, n_jobs=1))
    Path(flagged).write_text(json.dumps([files[at].name for at in suspects]))


if __name__ == "__main__":
    main(*sys.argv[1:])
