package Manifest;
use strict;
use warnings;

sub load {
    my ($folder) = @_;
    open my $in, '<', "$folder/manifest" or return {};
    my @lines = <$in>;
    chomp @lines;
    my %fields = map { split /=/, $_, 2 } grep { /=/ } @lines;
    return \%fields;
}

sub owner {
    my ($fields) = @_;
    my $owner = $fields->{owner};
    return if !defined $owner;
    return lc $owner;
}

sub held {
    my ($fields) = @_;
    my $hold = $fields->{hold} // 'no';
    return $hold eq 'yes' ? 1 : 0;
}

1;
