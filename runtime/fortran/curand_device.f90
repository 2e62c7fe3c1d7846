! Programs use this beside `curand` even if only the host draws numbers. cuRAND's generators for kernels are missing, so a
! call of one is an error.
module curand_device
end module
