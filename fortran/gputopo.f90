! SPDX-License-Identifier: Apache-2.0
!
! gputopo for Fortran 2008. Compile this file with your program, and link -lgputopo. The names and
! results are those of the C headers: a negative number is a failure, or a fact that is unknown.
module gputopo
  use, intrinsic :: iso_c_binding
  implicit none
  private

  public :: gputopo_bind_self, gputopo_bind_device, gputopo_binding_free
  public :: gputopo_binding_device, gputopo_binding_gpu, gputopo_binding_threads
  public :: gputopo_binding_cpus, gputopo_binding_warning_count, gputopo_binding_warning
  public :: gputopo_gpu_address, gputopo_gpu_numa_node, gputopo_gpu_capability
  public :: gputopo_gpu_sm_count, gputopo_gpu_cuda_cores, gputopo_error_message

  type, bind(c), public :: gputopo_error
    integer(c_int) :: code = 0
    character(kind=c_char) :: message(508) = c_null_char
  end type

  ! The library allocates these three, so their first members are enough.
  type, bind(c), public :: gputopo_binding
    integer(c_int) :: cpu_status, memory_status
    type(c_ptr) :: cpus
    integer(c_int) :: memory_policy
    type(c_ptr) :: memory_nodes
    integer(c_int) :: is_near
    type(c_ptr) :: topology, rank
  end type

  type, bind(c) :: rank_row
    integer(c_int) :: rank
    type(c_ptr) :: gpus, ordinals
    integer(c_size_t) :: gpu_count
    type(c_ptr) :: cpus
    logical(c_bool) :: exclusive
    integer(c_int) :: threads
  end type

  type, bind(c) :: warning
    type(c_ptr) :: code, message
  end type

  abstract interface
    integer(c_int) function number_of(object) bind(c)
      import
      type(c_ptr), value :: object
    end function
    type(c_ptr) function text_of(object) bind(c)
      import
      type(c_ptr), value :: object
    end function
  end interface

  procedure(number_of), bind(c, name="gputopo_gpu_numa_node") :: gputopo_gpu_numa_node
  procedure(number_of), bind(c, name="gputopo_gpu_capability") :: gputopo_gpu_capability
  procedure(number_of), bind(c, name="gputopo_gpu_sm_count") :: gputopo_gpu_sm_count
  procedure(number_of), bind(c, name="gputopo_gpu_cuda_cores") :: gputopo_gpu_cuda_cores
  procedure(text_of), bind(c, name="gputopo_gpu_address") :: c_gpu_address
  procedure(text_of), bind(c, name="gputopo_set_text") :: c_set_text

  interface
    integer(c_int) function c_bind_self(options, flags, binding, error) &
        bind(c, name="gputopo_bind_self")
      import
      type(c_ptr), value :: options
      integer(c_int), value :: flags
      type(c_ptr) :: binding
      type(gputopo_error) :: error
    end function
    integer(c_int) function c_bind_device(ordinal, flags, binding, error) &
        bind(c, name="gputopo_bind_device")
      import
      integer(c_int), value :: ordinal, flags
      type(c_ptr) :: binding
      type(gputopo_error) :: error
    end function
    subroutine gputopo_binding_free(binding) bind(c)
      import
      type(gputopo_binding) :: binding
    end subroutine
    integer(c_size_t) function gputopo_binding_warning_count(binding) bind(c)
      import
      type(gputopo_binding), intent(in) :: binding
    end function
    type(c_ptr) function c_warning_at(binding, place) bind(c, name="gputopo_binding_warning_at")
      import
      type(gputopo_binding), intent(in) :: binding
      integer(c_size_t), value :: place
    end function
    integer(c_size_t) function strlen(text) bind(c)
      import
      type(c_ptr), value :: text
    end function
  end interface

contains

  integer function gputopo_bind_self(binding, error) result(status)
    type(gputopo_binding), pointer, intent(out) :: binding
    type(gputopo_error), intent(out) :: error
    type(c_ptr) :: made

    binding => null()
    status = c_bind_self(c_null_ptr, 0, made, error)
    if (status == 0) call c_f_pointer(made, binding)
  end function

  integer function gputopo_bind_device(ordinal, binding, error) result(status)
    integer, intent(in) :: ordinal
    type(gputopo_binding), pointer, intent(out) :: binding
    type(gputopo_error), intent(out) :: error
    type(c_ptr) :: made

    binding => null()
    status = c_bind_device(int(ordinal, c_int), 0, made, error)
    if (status == 0) call c_f_pointer(made, binding)
  end function

  ! The ordinal for cudaSetDevice() or acc_set_device_num(). It is negative if there is none.
  integer function gputopo_binding_device(binding) result(device)
    type(gputopo_binding), intent(in) :: binding
    type(rank_row), pointer :: row
    integer(c_int), pointer :: first

    device = -1
    call c_f_pointer(binding%rank, row)
    if (row%gpu_count == 0) return
    call c_f_pointer(row%ordinals, first)
    device = first
  end function

  ! That GPU, for the functions gputopo_gpu_*. It is c_null_ptr if there is none.
  type(c_ptr) function gputopo_binding_gpu(binding) result(gpu)
    type(gputopo_binding), intent(in) :: binding
    type(rank_row), pointer :: row
    type(c_ptr), pointer :: first

    gpu = c_null_ptr
    call c_f_pointer(binding%rank, row)
    if (row%gpu_count == 0) return
    call c_f_pointer(row%gpus, first)
    gpu = first
  end function

  integer function gputopo_binding_threads(binding) result(threads)
    type(gputopo_binding), intent(in) :: binding
    type(rank_row), pointer :: row

    call c_f_pointer(binding%rank, row)
    threads = row%threads
  end function

  function gputopo_binding_cpus(binding) result(text)
    type(gputopo_binding), intent(in) :: binding
    character(:), allocatable :: text

    text = string(c_set_text(binding%cpus))
  end function

  ! The message of a warning. They count from 1 to gputopo_binding_warning_count().
  function gputopo_binding_warning(binding, place) result(text)
    type(gputopo_binding), intent(in) :: binding
    integer, intent(in) :: place
    character(:), allocatable :: text
    type(warning), pointer :: found

    call c_f_pointer(c_warning_at(binding, int(place - 1, c_size_t)), found)
    text = string(found%message)
  end function

  function gputopo_gpu_address(gpu) result(text)
    type(c_ptr), intent(in) :: gpu
    character(:), allocatable :: text

    text = string(c_gpu_address(gpu))
  end function

  function gputopo_error_message(error) result(text)
    type(gputopo_error), intent(in), target :: error
    character(:), allocatable :: text

    text = string(c_loc(error%message))
  end function

  function string(start) result(text)
    type(c_ptr), intent(in) :: start
    character(:), allocatable :: text
    character(kind=c_char), pointer :: letters(:)

    call c_f_pointer(start, letters, [strlen(start)])
    allocate (character(size(letters)) :: text)
    text = transfer(letters, text)
  end function
end module
