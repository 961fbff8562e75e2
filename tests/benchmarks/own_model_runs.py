"""Training runs as a user would write them, with a recorder. Each gives it, the truth and times."""

import io
import time
from unittest.mock import patch

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import torch
from cases import CIFAR10
from datasets import Dataset
from PIL import Image
from torch import nn
from transformers import (
    AutoModelForSequenceClassification,
    AutoTokenizer,
    Trainer,
    TrainingArguments,
    set_seed,
)

import twotails
from twotails.dynamics.own import numbered_batches

TEXT_MODEL = "sentence-transformers/all-MiniLM-L6-v2"


class Stopwatch:
    """CPU time inside some calls. Two whole runs differ by more than recording adds."""

    def __init__(self):
        self.inside, self.start = 0.0, time.process_time()

    def timed(self, function):
        def call(*args, **kwargs):
            start = time.process_time()
            result = function(*args, **kwargs)
            self.inside += time.process_time() - start
            return result

        return call

    def added_share(self):
        return self.inside / (time.process_time() - self.start - self.inside)


def flip(truth, share):
    return truth ^ (np.random.default_rng(1).random(len(truth)) < share)


def read_sst2(data, rows):
    return pd.read_csv(data / "sst2/train.tsv", sep="\t", quoting=3, keep_default_na=False).iloc[
        rows
    ]


def cnn_on_cifar(data, folder, column, rows, *, epochs, second_split=False):
    table = pq.read_table(data / CIFAR10).slice(rows.start, len(rows)).to_pandas()
    pixels = np.stack([np.asarray(Image.open(io.BytesIO(each["bytes"]))) for each in table["img"]])
    images = (torch.tensor(pixels).permute(0, 3, 1, 2) - 120.0) / 64
    labels = torch.tensor(table[column].to_numpy(dtype=np.int64))
    torch.manual_seed(1)
    layers = []
    for before, after in ((3, 16), (16, 32), (32, 64)):
        layers += [nn.Conv2d(before, after, 3, padding=1), nn.MaxPool2d(2)]
        layers += [nn.BatchNorm2d(after), nn.ReLU()]
    model = nn.Sequential(*layers, nn.Flatten(), nn.Linear(1024, 10))
    model.to(memory_format=torch.channels_last)
    optimizer = torch.optim.SGD(model.parameters(), 0.01, momentum=0.9, weight_decay=5e-4)

    watch = Stopwatch()
    recorder = watch.timed(twotails.Recorder)(labels)
    update, end_epoch = watch.timed(recorder.update), watch.timed(recorder.end_epoch)
    splits = torch.arange(len(labels)).chunk(2 if second_split else 1)
    for number, split in enumerate(splits):
        if number:
            recorder.start_second_split()
        for _ in range(epochs):
            model.train()
            for batch in split[torch.randperm(len(split))].split(64):
                logits = model(images[batch])
                update(batch, logits)
                optimizer.zero_grad()
                nn.functional.cross_entropy(logits, labels[batch]).backward()
                optimizer.step()
            for batch in splits[0].split(256) if number else ():
                with torch.no_grad():
                    update(batch, watch.timed(model.eval())(images[batch]))
            end_epoch()
    return recorder, table["label"].to_numpy() != labels.numpy(), watch.added_share()


def trainer_on_sst2(data, folder, rows):
    table = read_sst2(data, rows)
    truth = table["label"].to_numpy()
    return _train_on_text(folder, table["sentence"], flip(truth, 0.1), truth)


def trainer_on_news(data, folder, rows):
    table = pd.read_parquet(data / "noisy_ag_news/train.parquet").iloc[rows]
    return _train_on_text(folder, *(table[name] for name in ("text", "label", "true_label")))


def _train_on_text(folder, texts, labels, truth):
    set_seed(1)
    codes, classes = pd.factorize(np.asarray(labels), sort=True)
    tokenizer = AutoTokenizer.from_pretrained(TEXT_MODEL)
    model = AutoModelForSequenceClassification.from_pretrained(TEXT_MODEL, num_labels=len(classes))
    model.base_model.embeddings.requires_grad_(False)
    tokens = tokenizer(list(texts), truncation=True, max_length=20)
    arguments = TrainingArguments(
        folder,
        num_train_epochs=4,
        learning_rate=1e-4,
        per_device_train_batch_size=32,
        train_sampling_strategy="group_by_length",
        save_strategy="no",
        disable_tqdm=True,
    )
    callback = twotails.RecorderCallback(twotails.Recorder(labels))
    trainer = Trainer(
        model,
        arguments,
        train_dataset=Dataset.from_dict({**tokens, "label": codes}),
        processing_class=tokenizer,
        callbacks=[callback],
    )
    watch = Stopwatch()
    for name in (
        *(name for name in dir(callback) if name.startswith("on_")),
        "_take_rows",
        "_record",
    ):
        setattr(callback, name, watch.timed(getattr(callback, name)))
    # This counts the Trainer's own padding as well.
    collate = numbered_batches._Collate
    with patch.object(collate, "__call__", watch.timed(collate.__call__)):
        trainer.train()
    return callback.recorder, np.asarray(labels) != np.asarray(truth), watch.added_share()
