"""Find which old item became which new one."""
