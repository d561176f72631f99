package Report;
use strict;
use warnings;

sub duration {
    my ($seconds) = @_;
    return sprintf '%d:%02d:%02d', $seconds / 3600, $seconds / 60 % 60, $seconds % 60;
}

sub distinct {
    my %seen;
    return grep { !$seen{$_}++ } @_;
}

1;
