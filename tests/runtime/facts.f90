! SPDX-License-Identifier: Apache-2.0
! Prints what the Fortran module says of device 1, and of one that does not exist.
program facts
  use, intrinsic :: iso_c_binding, only: c_ptr
  use gputopo
  implicit none
  type(gputopo_binding), pointer :: binding
  type(gputopo_error) :: error
  type(c_ptr) :: gpu

  if (gputopo_bind_device(9, binding, error) == 0 .or. associated(binding)) error stop
  print '(a)', gputopo_error_message(error)
  if (gputopo_bind_device(1, binding, error) < 0) error stop
  gpu = gputopo_binding_gpu(binding)
  print '(a, *(1x, i0))', gputopo_gpu_address(gpu), gputopo_binding_device(binding), &
    gputopo_binding_threads(binding), gputopo_gpu_numa_node(gpu), gputopo_gpu_capability(gpu), &
    gputopo_gpu_sm_count(gpu), gputopo_gpu_cuda_cores(gpu), binding%is_near
  print '(a)', gputopo_binding_warning(binding, int(gputopo_binding_warning_count(binding)))
  call gputopo_binding_free(binding)
end program
