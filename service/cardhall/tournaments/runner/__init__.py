"""Running a plan to its result as a client, with an embedded server or a remote one."""
