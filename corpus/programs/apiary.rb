# Profiles itself with stackprof: ruby apiary.rb cpu|wall|object raw|edges OUTPUT

require 'json'
require 'stackprof'

class Apiary
  def hum(beats)
    Array.new(beats) { |beat| beat.to_s }.size
  end

  def gather
    hum(30_000)
  end

  def fan
    hum(10_000)
  end
end

dump = StackProf.run(mode: ARGV[0].to_sym, raw: ARGV[1] == 'raw', interval: 4000) do
  apiary = Apiary.new
  30.times { apiary.gather + apiary.fan }
end
dump[:frames].each_value { |frame| frame[:file] = File.basename(frame[:file]) }
File.write(ARGV[2], JSON.generate(dump))
