package Format;
use strict;
use warnings;

sub size {
    my ($bytes) = @_;
    for my $unit ([GiB => 2**30], [MiB => 2**20], [KiB => 2**10]) {
        my ($label, $scale) = @$unit;
        return sprintf '%.1f %s', $bytes / $scale, $label if $bytes >= $scale;
    }
    return "$bytes B";
}

1;
