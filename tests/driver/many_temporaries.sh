#!/usr/bin/env bash
# A loop's private temporaries are no arguments of its launch, so it may have thousands, as
# generated chemistry does.
{
    cat <<'END'
program chain
  real, device :: a(3)
  real :: got(3)
  a = [1., 2., 3.]
  !$cuf kernel do <<<*, *>>>
  do i = 1, 3
    t0 = a(i)
END
    for ((k = 0; k < 5000; k++)); do echo "    t$((k + 1)) = t$k + 1"; done
    cat <<'END'
    a(i) = t5000
  end do
  got = a
  if (any(got /= [5001., 5002., 5003.])) error stop 'the chain gave another sum'
end program
END
} >chain.cuf
"$CUFC" --backend=cpu -O0 -o chain chain.cuf
./chain
