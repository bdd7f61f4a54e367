! Macros that add one specific to a generic name of the device library. `symbol` is the name of a
! C++ function in cufc/language/builtins.cuh, which is overloaded, so several specifics may share it.
! After the prefix cufc_native_ comes the name of one of CUDA C's own functions.

! Types are named by tags such as R8, which can also be part of a specific's name.
#define TYPE_I4 integer(4)
#define TYPE_I8 integer(8)
#define TYPE_R4 real(4)
#define TYPE_R8 real(8)
#define TYPE_C4 complex(4)
#define TYPE_C8 complex(8)
#define TYPE_L4 logical(4)
#define OF(tag) TYPE_##tag

#define BINDING(symbol) bind(c, name=#symbol)

#define DEVICE_FUNCTION(generic, specific, symbol, prefix, dummies, declarations) \
  private :: specific; \
  interface generic; \
    attributes(device) prefix function specific dummies BINDING(symbol); \
      import; declarations; \
    end function; \
  end interface

#define DEVICE_SUBROUTINE(...) PREFIXED_SUBROUTINE(, __VA_ARGS__)
#define PREFIXED_SUBROUTINE(prefix, generic, specific, symbol, dummies, ...) \
  private :: specific; \
  interface generic; \
    attributes(device) prefix subroutine specific dummies BINDING(symbol); \
      import; __VA_ARGS__; \
    end subroutine; \
  end interface

! Declarations, with their commas hidden from the macros above.
#define VALUES(T, ...) OF(T), value :: __VA_ARGS__
#define INPUTS(T, ...) OF(T), intent(in) :: __VA_ARGS__
#define OUTPUTS(T, ...) OF(T), intent(out) :: __VA_ARGS__
#define UPDATES(T, ...) OF(T), intent(inout) :: __VA_ARGS__
#define NO_DUMMIES implicit none

! A pure function of CUDA C that takes values of type T and returns one of type R.
#define NATIVE(generic, name, R, T, ...) \
  DEVICE_FUNCTION(generic, cufc_##generic##_##name, cufc_native_##name, pure OF(R), (__VA_ARGS__), \
                  VALUES(T, __VA_ARGS__))
