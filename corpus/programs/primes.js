// Work for V8's profiler, with recursion, an anonymous function and garbage. From standard input,
// so that no path is recorded:
//
//   node --cpu-prof --cpu-prof-name=primes.cpuprofile <primes.js

function isPrime(n) {
  for (let d = 2; d * d <= n; d++) if (n % d === 0) return false;
  return true;
}

function listPrimes(limit) {
  return Array.from({ length: limit }, (_, n) => n + 2).filter(isPrime);
}

function fibonacci(n) {
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

function main() {
  return listPrimes(400000).length + fibonacci(31);
}

main();
