"""The Python front: `twotails.audit` and `twotails.load`."""
