#!/usr/bin/env bash
# Snakemake runs this in the new environment. It adds the twotails that started the workflow,
# so that stages and rules are always of one version.
set -euo pipefail

packages=$(python -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
ln -s "$TWOTAILS_PACKAGE" "$packages/twotails"
