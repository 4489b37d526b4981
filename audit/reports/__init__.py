"""Reports for an auditor. Each is worked out from the entries under a checkpoint that it names."""

from audit.reports.making import REPORTS, Issued, make

__all__ = ["REPORTS", "Issued", "make"]
