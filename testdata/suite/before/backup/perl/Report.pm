package Report;
use strict;
use warnings;

sub duration {
    my ($seconds) = @_;
    my $hours = int($seconds / 3600);
    $seconds -= $hours * 3600;
    my $minutes = int($seconds / 60);
    $seconds -= $minutes * 60;
    return sprintf '%d:%02d:%02d', $hours, $minutes, $seconds;
}

sub distinct {
    my @result;
    my %seen;
    for my $name (@_) {
        next if $seen{$name};
        $seen{$name} = 1;
        push @result, $name;
    }
    return @result;
}

1;
