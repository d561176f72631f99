package Format;
use strict;
use warnings;

sub size {
    my ($bytes) = @_;
    if ($bytes >= 1024 * 1024 * 1024) {
        return sprintf '%.1f GiB', $bytes / (1024 * 1024 * 1024);
    }
    if ($bytes >= 1024 * 1024) {
        return sprintf '%.1f MiB', $bytes / (1024 * 1024);
    }
    if ($bytes >= 1024) {
        return sprintf '%.1f KiB', $bytes / 1024;
    }
    return "$bytes B";
}

1;
