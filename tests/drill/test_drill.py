import pytest

from tests.drill.faults import FAULTS
from tests.drill.running import RESTORES, STRETCHES, Ground
from tests.support.services import need, postgresql_programs

pytestmark = [pytest.mark.stack, pytest.mark.xdist_group("drill")]

EVERY_FAULT = [*FAULTS, *RESTORES]
SEEDS = -(-len(EVERY_FAULT) // STRETCHES)


@pytest.fixture(scope="module")
def ground(tmp_path_factory):
    need(postgresql_programs(), "PostgreSQL's server")
    with Ground(tmp_path_factory.mktemp("drill")) as ground:
        yield ground


@pytest.mark.parametrize("seed", range(SEEDS))
def test_no_fault_changes_the_record_the_findings_or_the_alerts(ground, seed):
    assert ground.drill(seed, EVERY_FAULT[seed::SEEDS]).failed_calls
