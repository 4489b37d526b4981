from typing import Any

from audit.core.subjects import judge_seed
from ledger.core.errors import NotFound
from ledger.models import Ledger
from rounds import queries


def account_of(ledger: Ledger, name: str) -> dict[str, Any]:
    """A seed's commitment and reveal. Its value is given only where it opens the commitment."""
    found = queries.seed_histories(ledger, [name]) if queries.is_storable(name) else {}
    if (seed := found.get(name)) is None:
        raise NotFound(f"There is no seed {name!r} in the ledger {ledger.name}.")
    committed, proven = seed.committed, seed.proven
    return {
        "seed": name,
        "committed_at": committed and committed.at,
        **{field: getattr(committed, field, None) for field in ("hash", "hashed_as", "salt")},
        "revealed_at": proven and proven.at,
        "value": proven and proven.value,
        "findings": [finding.as_json() for finding in judge_seed(name, seed)],
    }
