! SPDX-License-Identifier: Apache-2.0
!
! Each MPI rank places itself, and learns which device to use.
!
!   mpifort $(pkg-config --variable=includedir gputopo)/gputopo.f90 mpi-rank.f90 $(pkg-config --libs gputopo)
program mpi_rank
  use, intrinsic :: iso_c_binding, only: c_ptr
  use, intrinsic :: iso_fortran_env, only: error_unit
  use gputopo
  use mpi
  implicit none
  type(gputopo_binding), pointer :: binding
  type(gputopo_error) :: error
  type(c_ptr) :: gpu
  integer :: rank, device, status, i

  ! Bind first, so that MPI's own threads and buffers are near the GPU too.
  if (gputopo_bind_self(binding, error) < 0) then
    write (error_unit, '(a)') gputopo_error_message(error)
    error stop
  end if
  do i = 1, int(gputopo_binding_warning_count(binding))
    write (error_unit, '(a)') gputopo_binding_warning(binding, i)
  end do
  device = gputopo_binding_device(binding)
  if (device < 0) error stop 'this rank has no device'
  gpu = gputopo_binding_gpu(binding)

  call MPI_Init(status)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, status)

  ! The work would start here, with cudaSetDevice(device).
  print '("rank ", i0, ": device ", i0, " at ", a, " on node ", i0, ", CPUs ", a, ", ", i0, " threads")', &
    rank, device, gputopo_gpu_address(gpu), gputopo_gpu_numa_node(gpu), &
    gputopo_binding_cpus(binding), gputopo_binding_threads(binding)

  call gputopo_binding_free(binding)
  call MPI_Finalize(status)
end program
