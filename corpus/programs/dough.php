<?php
// A few calls, one of them recursive, for Xdebug's profiler.
function knead($n) { $sum = 0; for ($i = 0; $i < $n; $i++) $sum += $i % 7; return $sum; }
function bake($n) { $tray = str_repeat("x", 100000); return knead($n) + strlen($tray); }
function rise($n) { return $n < 2 ? $n : rise($n - 1) + rise($n - 2); }
bake(20000);
knead(10000);
rise(2);
