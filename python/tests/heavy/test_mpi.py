import sys
from pathlib import Path

from support import finish, python


def test_mpi():
    code = "from mpi4py import MPI; import support; support.check_reduce(MPI.COMM_WORLD.rank, MPI.COMM_WORLD)"
    mpiexec = [Path(sys.executable).with_name("mpiexec"), "-hosts", "127.0.0.1", "-n", "3"]
    assert finish(python(code, before=mpiexec))[0].count("reduced") == 3
