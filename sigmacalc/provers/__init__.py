"""Finding derivations. A prover only proposes steps; the kernel checks each one."""
