"""Would the scheduler place every pod?"""

from foxcore.parts.bundle import Check
from foxcore.rules.place.binding import claims_get_a_volume
from foxcore.rules.place.capacity import pools_hold_their_pods
from foxcore.rules.place.growth import services_can_grow
from foxcore.rules.place.provisioning import nodes_take_file_storage
from foxcore.rules.place.scheduling import pods_have_a_node
from foxcore.rules.place.sharing import claims_are_shared_safely

PLACE_CHECKS: tuple[Check, ...] = (
    pods_have_a_node,
    pools_hold_their_pods,
    claims_get_a_volume,
    nodes_take_file_storage,
    claims_are_shared_safely,
    services_can_grow,
)
