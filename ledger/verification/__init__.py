"""Recomputing a ledger's tree from its entries, and holding it against all that was signed."""

from ledger.verification.verify import Verification, verify

__all__ = ["Verification", "verify"]
