"""What can be queried, a page at a time or as a whole for export."""

from audit.listings import accesses, bets, events, findings

LISTINGS = {each.LISTING.name: each.LISTING for each in (bets, events, findings, accesses)}
